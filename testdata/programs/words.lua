-- Counts words in a table. In the round that the first argument names, it also reads the clock.
local planted = tonumber(arg[1])
local counts = {}
for round = 1, 300 do
  local word = "word" .. round * 7 % 101
  counts[word] = (counts[word] or 0) + 1
  if round == planted then os.clock() end
end
local total = 0
for _, count in pairs(counts) do total = total + count end
print(total)
