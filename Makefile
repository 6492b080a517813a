VERSION = 1.1.0

PREFIX ?= /usr/local
SYSCONFDIR ?= /etc
ZSH_DIR ?= share/zsh/site-functions
BUILD ?= build

CFLAGS ?= -O2 -g -fno-plt -fno-math-errno -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
HARDENING = -fstack-protector-strong -fstack-clash-protection -fPIE
LINKING ?= -pie -Wl,-z,relro,-z,now
STATIC_LINKING ?= -static-pie -s -Wl,-z,relro,-z,now,--fatal-warnings
WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wcast-qual -Wundef -Wvla \
	-Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings

# Debian has no pkg-config file for iniparser.
INIPARSER_CFLAGS ?= -isystem /usr/include/iniparser
INIPARSER_LIBS ?= -liniparser
BSD_LIBS ?= -lbsd
# What a static libbsd needs in turn.
STATIC_LIBS ?= -lmd

SOURCE_FLAGS = -std=c11 -D_GNU_SOURCE -Iapplets $(INIPARSER_CFLAGS) \
	-DSLURMBOX_VERSION='"$(VERSION)"' -DSYSCONFDIR='"$(SYSCONFDIR)"' $(CPPFLAGS)
# A fused multiply-add would round a rate otherwise than Slurm does.
COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) $(WERROR) $(HARDENING) -ffp-contract=off $(CFLAGS)
LINK = $(CC) $(CFLAGS) $(LINKING) $(LDFLAGS)
LIBS = $(INIPARSER_LIBS) $(BSD_LIBS) -lm -pthread $(LDLIBS)

LINKS = job_estimate job-estimate job_why get_balance gpu_avail seff-lite pbs2slurm
PBS_LINKS = qsub qstat qdel qhold qrls qsig qselect qalter qmove pbsnodes
PBS_DIR = libexec/slurmbox/pbs

OBJECTS = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard applets/*.c applets/*/*.c applets/*/*/*.c))
UNIT_TESTS = $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/*_test.c))
FUZZERS = $(patsubst tests/fuzz/%_fuzz.c,$(BUILD)/fuzzers/%,$(wildcard tests/fuzz/*_fuzz.c))

# The scripts in share/packaging read these.
export VERSION LINKS PBS_LINKS PBS_DIR ZSH_DIR

all: $(BUILD)/bin/slurmbox $(addprefix $(BUILD)/bin/,$(LINKS) $(PBS_LINKS)) \
	$(addprefix $(BUILD)/$(PBS_DIR)/,$(PBS_LINKS)) $(BUILD)/share/slurmbox

# Installs what the build needs, and what the other goals on the command line need.
deps:
	@CC='$(CC)' SEARCH_FLAGS='$(INIPARSER_CFLAGS) $(CPPFLAGS)' share/packaging/install-deps $(MAKECMDGOALS)

# Under -j too, nothing starts before that has ended.
AFTER_DEPS = $(filter deps,$(MAKECMDGOALS))

# Changes only when the flags do, and so rebuilds what was made with others.
$(BUILD)/flags: FORCE | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo '$(subst ',,$(COMPILE) $(LINK) $(LIBS))' >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

$(BUILD)/obj/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	@echo 'CC $<'
	@$(COMPILE) -MMD -MP -c -o $@ $<

$(BUILD)/libslurmbox.a: $(OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/bin/slurmbox: $(BUILD)/obj/multicall.o $(BUILD)/libslurmbox.a
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(LIBS)

$(addprefix $(BUILD)/bin/,$(LINKS) $(PBS_LINKS)): | $(BUILD)/bin/slurmbox
	@ln -sf slurmbox $@

$(addprefix $(BUILD)/$(PBS_DIR)/,$(PBS_LINKS)): | $(BUILD)/bin/slurmbox
	@mkdir -p $(@D)
	@ln -sf ../../../bin/slurmbox $@

$(BUILD)/share/slurmbox:
	@mkdir -p $(@D)
	@ln -sfnr share $@

$(UNIT_TESTS): $(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/obj/tests/unit/check.o $(BUILD)/libslurmbox.a
	@mkdir -p $(@D)
	@$(LINK) -o $@ $^ $(LIBS)

demo: all
	@share/packaging/demo $(BUILD)

install: all
	share/packaging/install-tree install '$(DESTDIR)$(PREFIX)' $(BUILD)/bin/slurmbox '$(PREFIX)'

uninstall:
	share/packaging/install-tree uninstall '$(DESTDIR)$(PREFIX)'

# One binary for any Linux. The linker warns of each look-up that would need libc's plug-ins.
$(BUILD)/static/slurmbox: $(BUILD)/obj/multicall.o $(BUILD)/libslurmbox.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(STATIC_LINKING) $(LDFLAGS) -o $@ $^ $(LIBS) $(STATIC_LIBS)

dist rpm: | $(AFTER_DEPS)
static: $(BUILD)/static/slurmbox
deb: $(BUILD)/bin/slurmbox
dist static deb rpm:
	share/packaging/package $@ $(BUILD)

unit-tests: $(UNIT_TESTS)

test: all unit-tests
	tests/run $(BUILD) $(TESTS)

SANITIZE = -O1 -g -DSANITIZED -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
test-sanitized: | $(AFTER_DEPS)
	$(MAKE) test BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)'

test-packages: all
	tests/run $(BUILD) tests/packaging/*.bats

test-clients: all
	tests/clients/run $(BUILD)

$(FUZZERS): $(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/%_fuzz.o $(BUILD)/obj/tests/fuzz/fuzz.o $(BUILD)/libslurmbox.a
	@mkdir -p $(@D)
	@$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBS)

fuzzers: $(FUZZERS) $(BUILD)/share/slurmbox

FUZZ_SECONDS ?= 300
fuzz: | $(AFTER_DEPS)
	$(MAKE) fuzzers BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link'
	tests/fuzz/run $(BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS)

$(BUILD)/bench/empty: $(BUILD)/obj/tests/bench/empty.o
	@mkdir -p $(@D)
	@$(LINK) -Wl,--no-as-needed -o $@ $^ $(LIBS)

bench: all $(BUILD)/bench/empty
	tests/bench/run $(BUILD) $(BENCH_PARTS)

lint: | $(AFTER_DEPS)
	$(MAKE) all unit-tests WERROR=-Werror
	tests/lint $(SOURCE_FLAGS)

findings-page:
	share/packaging/findings-page applets/util/findings.def >man/slurmbox-findings.7

clean:
	rm -rf $(BUILD)

-include $(wildcard $(OBJECTS:.o=.d) $(BUILD)/obj/*.d $(BUILD)/obj/tests/*/*.d)

.PHONY: all deps demo install uninstall dist static deb rpm clean FORCE
.PHONY: unit-tests test test-sanitized test-packages test-clients fuzzers fuzz bench lint findings-page
