"""The arguments of a call with `shapes=`."""
