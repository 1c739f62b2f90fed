-- Calls, arithmetic, tables, strings, closures, errors, coroutines and the collector. Each part checks its result.

local function fibonacci(n) return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2) end
assert(fibonacci(30) == 832040)

local composite, primes = {}, 0
for n = 2, 2000000 do
  if not composite[n] then
    primes = primes + 1
    for multiple = n * n, 2000000, n do composite[multiple] = true end
  end
end
assert(primes == 148933)

local quarter = 0.0
for i = 0, 3000000 do quarter = quarter + (1 - i % 2 * 2) / (2 * i + 1) end
assert(math.abs(4 * quarter - math.pi) < 1e-6)

local numbers, state = {}, 1
for i = 1, 100000 do
  state = state * 6364136223846793005 + 1442695040888963407
  numbers[i] = state >> 40
end
table.sort(numbers, function(a, b) return a > b end)
for i = 2, #numbers do assert(numbers[i - 1] >= numbers[i]) end

local pieces = {}
for i = 1, 100000 do pieces[i] = ("key%d=%.1f"):format(i, i / 2) end
local text, total = table.concat(pieces, ";"), 0
for key, value in text:gmatch("key(%d+)=([%d.]+)") do total = total + tonumber(key) - 2 * tonumber(value) end
assert(total == 0 and select(2, text:upper():gsub("KEY", "")) == 100000)
assert(string.unpack("<i3", string.pack("<i3", -70000)) == -70000 and utf8.len("añ€") == 3)

local function tree(depth) return depth == 0 and {} or {tree(depth - 1), tree(depth - 1)} end
local function size(node) return node[1] and 1 + size(node[1]) + size(node[2]) or 1 end
for _ = 1, 20 do assert(size(tree(14)) == 32767) end

local closed = 0
local guard = setmetatable({}, {__close = function() closed = closed + 1 end})
for i = 1, 20000 do
  local ok, thrown = pcall(function()
    local _ <close> = guard
    error({code = i})
  end)
  assert(not ok and thrown.code == i)
end
assert(closed == 20000 and not load("return +") and not pcall(string.rep))

local sum = 0
for n in coroutine.wrap(function() for i = 1, 20000 do coroutine.yield(i) end end) do sum = sum + n end
assert(sum == 200010000)

for i = 1, 20000 do assert(load(("local x = %d; return x * 2 // 1"):format(i))() == 2 * i) end
print(primes, numbers[1], #text)
