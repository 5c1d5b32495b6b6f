"""What keeps secrets out of the store and hostile text out of prompts."""
