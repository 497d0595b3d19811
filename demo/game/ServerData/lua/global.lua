-- A server runs this script first.
DefaultCooldown = 1
