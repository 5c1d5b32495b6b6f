from wellkept.doors.main import main

main()
