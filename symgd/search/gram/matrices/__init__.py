"""What the search adds where vectors are multiplied by matrices."""
