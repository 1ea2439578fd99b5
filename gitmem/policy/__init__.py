"""The rules that every change is held to, whoever makes it. Pure: changes, actor and config in; findings out."""
