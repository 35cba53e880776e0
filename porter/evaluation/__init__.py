"""Score a folder of programs: how many translate, compile and match, and why the rest do not."""
