-- The queen strikes all who stand behind her.
return { cooldown = 4, damage = 35 }
