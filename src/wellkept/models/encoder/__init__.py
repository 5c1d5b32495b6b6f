"""The trained judge: a model that reads a message, and one that relates two statements. See `training/judge`."""
