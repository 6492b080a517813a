-- Makes sbatch print a job's price, and any warning, on stderr. Copy it beside slurm.conf, and set
-- CliFilterPlugins=lua there. See slurmbox-admin(7). It works with Lua 5.1 to 5.4.

local settings = {
	refuse_above = nil, -- refuse a job that costs more than this; nil never refuses
	unit = nil, -- of the price and of refuse_above; nil is the one that the config names
	seconds = 0.8, -- then it gives up, and the job is submitted without a price
	ask_plugins = true, -- let job_estimate ask a job_submit plug-in, with sbatch --test-only
	only_on_terminal = false, -- true spares the controller when scripts submit many jobs
	job_estimate = "/usr/local/bin/job_estimate", -- if it is not there, PATH is searched
}

-- Another filter may have set these, so their final values come after the user's own words.
local SETTLED = { "partition", "account", "qos", "time" }
-- For a script that cannot be read twice, what it asks for is taken from sbatch.
local RESOURCES = {
	"partition", "account", "qos", "time", "time-min", "array", "clusters", "reservation",
	"constraint", "nodelist", "exclude", "licenses", "nodes", "ntasks", "cpus-per-task", "mincpus",
	"ntasks-per-node", "ntasks-per-socket", "ntasks-per-core", "ntasks-per-gpu", "hint",
	"sockets-per-node", "cores-per-socket", "threads-per-core", "core-spec", "thread-spec",
	"mem", "mem-per-cpu", "mem-per-gpu", "tmp", "gres", "gpus", "gpus-per-node", "gpus-per-socket",
	"gpus-per-task", "cpus-per-gpu", "exclusive", "overcommit", "spread-job", "use-min-nodes",
}

local function quoted(word)
	return "'" .. tostring(word):gsub("'", "'\\''") .. "'"
end

local function succeeds(command)
	local status = os.execute(command)
	return status == true or status == 0
end

local function contents(path)
	local file = assert(io.open(path, "rb"))
	local text = file:read("*a")
	file:close()
	return text
end

-- An option that nobody gave still has a value, so only sbatch's own list tells which were given.
local function given_options(options)
	local json = slurm.json_cli_options(options)
	return function(name)
		local found = json:find('[{,]%s*"' .. name:gsub("%-", "%%-") .. '"%s*:')
		return found and options[name] or nil
	end
end

local function add_options(words, given, names)
	for _, name in ipairs(names) do
		local value = given(name)
		if name == "gres" and value then
			value = value:gsub("gres[:/]", "")
		elseif value == "0?" then -- sbatch's way to show a size of 0
			value = "0"
		end
		if value == "set" or (name == "exclusive" and value == name) then
			table.insert(words, "--" .. name)
		elseif value then
			table.insert(words, "--" .. name .. "=" .. value)
		end
	end
end

-- sbatch's arguments. No pattern matches NUL in every version of Lua.
local function own_arguments()
	local line, words = contents("/proc/self/cmdline"), {}
	local at = line:find("\0", 1, true)
	while at < #line do
		local stop = line:find("\0", at + 1, true)
		table.insert(words, line:sub(at + 1, stop - 1))
		at = stop
	end
	return words
end

local function is_plain_file(path)
	return not path:find("^/dev/") and not path:find("^/proc/") and succeeds("test -f " .. quoted(path))
end

-- job_estimate's arguments; nil if this component was priced together with the first.
local function job_words(options, given, component)
	local script, words = options["argv"][1], {}
	if not given("wrap") and not (script and is_plain_file(script)) then
		add_options(words, given, RESOURCES)
		return words
	elseif component > 0 then
		return nil
	end
	local text = script and contents(script) or ""
	words = own_arguments()
	local has_components = text:find("\n#SBATCH%s+hetjob") or text:find("\n#SBATCH%s+packjob")
	for _ = 1, script and #options["argv"] or 0 do
		table.remove(words)
	end
	if words[#words] == "--" then
		table.remove(words)
	end
	for _, word in ipairs(words) do
		has_components = has_components or word == ":"
	end
	add_options(words, given, has_components and {} or SETTLED)
	if script then
		table.insert(words, script:find("^%-") and "./" .. script or script)
	end
	return words
end

-- Returns job_estimate's output and its exit status. SLURMBOX_HOOK keeps its own sbatch out of here.
local function estimate(words)
	local own = { "--no-advice" }
	table.insert(own, settings.refuse_above and "--max-cost=" .. settings.refuse_above or nil)
	table.insert(own, settings.unit and "--units=" .. settings.unit or nil)
	table.insert(own, not settings.ask_plugins and "--no-test-only" or nil)
	local command = "program=" .. quoted(settings.job_estimate) .. '; [ -x "$program" ] || program=job_estimate; '
		.. "SLURMBOX_HOOK=off timeout --kill-after=0.05 " .. quoted(settings.seconds) .. ' "$program"'
	for _, list in ipairs({ own, words }) do
		for _, word in ipairs(list) do
			command = command .. " " .. quoted(word)
		end
	end
	local pipe = assert(io.popen(command .. ' </dev/null 2>&1; echo " $?"'))
	local output, status = pipe:read("*a"):match("^(.*) (%d+)\n$")
	pipe:close()
	return output, tonumber(status)
end

-- Returns whether the job is too expensive. Whatever else is wrong with it is for Slurm to refuse.
local function price(options, component)
	if options["type"] ~= "sbatch" or os.getenv("SLURMBOX_HOOK") == "off" then
		return false
	end
	local given = given_options(options)
	local quiet = given("quiet") or (settings.only_on_terminal and not succeeds("test -t 2"))
	if given("test-only") or (quiet and not settings.refuse_above) then
		return false
	end
	local words = job_words(options, given, component)
	if not words then
		return false
	end
	local output, status = estimate(words)
	local function say(text)
		io.stderr:write("sbatch: ", text, "\n")
	end
	if status > 1 then
		output = "warning: there is no price for this job; job_estimate can tell more"
	end
	local limit = output:match("error: the job costs more than the %-%-max%-cost of ([^\n]*)")
	for line in output:gmatch("[^\n]+") do
		line = line:gsub("^job_estimate: ", "")
		if (limit or not quiet) and not (" " .. line):find(" note: ") and not line:find("--max-cost", 1, true) then
			say((line:gsub("%f[%w]error: ", "warning: ", 1)))
		end
	end
	if limit then
		say("error: this job costs more than " .. limit .. "; if you mean it, run SLURMBOX_HOOK=off sbatch ...")
	end
	return limit ~= nil
end

function slurm_cli_setup_defaults()
	return slurm.SUCCESS
end

function slurm_cli_pre_submit(options, component)
	local worked, too_expensive = pcall(price, options, component)
	return worked and too_expensive and slurm.ERROR or slurm.SUCCESS
end

function slurm_cli_post_submit()
	return slurm.SUCCESS
end
