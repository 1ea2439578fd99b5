"""Notes as text: text in, values out. Nothing here touches a file, and an edit changes no other byte."""
