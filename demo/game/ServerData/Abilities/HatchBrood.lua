-- The queen lays eggs, which hatch after a while.
return { cooldown = 12, hatches = "FenSkitter.Noun" }
