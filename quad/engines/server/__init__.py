"""What the engines that talk to a server have in common."""
