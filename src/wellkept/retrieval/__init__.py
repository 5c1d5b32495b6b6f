"""The read flow: nominate, rank, fence."""
