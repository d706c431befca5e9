"""Auto Scaling. moto keeps no time here, so none of it is moto's."""
