telescopes = ["north", "south"]
