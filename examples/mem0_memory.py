"""Code written for mem0, with one changed line. The store is a throw-away folder."""

from tempfile import TemporaryDirectory

from wellkept.compat.mem0 import Memory  # was: from mem0 import Memory

with TemporaryDirectory() as folder:
    memory = Memory(store=folder)
    memory.add([{"role": "user", "content": "Hi! I live in Lisbon."}], user_id="ana")
    found = memory.search("Where do I live?", filters={"user_id": "ana"})["results"][0]
    memory.update(found["id"], "I live in Porto.")
    print(memory.get(found["id"])["memory"])
    memory.delete_all(user_id="ana")
    memory.close()
