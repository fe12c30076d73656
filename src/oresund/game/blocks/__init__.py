"""What blocks do: fluids, crops, doors, containers and explosions."""
