"""Stand-ins for instances of Minecraft. They have no thread: they catch up when they are asked."""
