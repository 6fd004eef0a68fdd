// error: 4: cannot run `await`
func load() async -> Int { 1 }
print("before")
let value = await load()
