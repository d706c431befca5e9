"""Classic load balancers and target groups."""
