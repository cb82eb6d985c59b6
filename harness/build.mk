# Builds the harness into the folder B. harness/setup/warpwise chooses that folder and runs this.
# Sources are found by folder, so a new file needs no change here.
#
# Every output is written under another name and then renamed, so an interrupted build, a full
# disk or a second make never leaves half a file. Its checksum goes beside it, in NAME.sum, by
# which harness/setup/warpwise finds damage done later.
#
#   all              the simulator, the judge, the runner and the command line
#   unit             $(B)/unit, with CUNIT_CFLAGS and CUNIT_LIBS from the environment
#   unit-sanitized   $(B)/unit-sanitized, under ASan and UBSan
#   TO_COMPILE=n     shows a line that counts up to n files
#   QUIET=1          no warnings
#   EXTRA_FLAGS=...  for every compilation and link, such as -Werror

B ?= build/harness
export CUDA_INCLUDE ?= /usr/local/cuda/include
export CUNIT_CFLAGS ?=
export CUNIT_LIBS ?= -lcunit
.DEFAULT_GOAL := all
MAKEFLAGS += --no-builtin-rules
ifeq ($(origin CC),default)
CC := gcc
endif

FLAGS := -std=c11 -D_GNU_SOURCE -Iharness $(if $(QUIET),-w,-Wall -Wextra) -fPIC -pipe -g1 $(EXTRA_FLAGS)
LIBRARIES := -lm -ldl -lpthread
OPTIMIZE = -O1
if_accepted = $(shell $(CC) -Werror $1 -E -x c /dev/null >/dev/null 2>&1 && echo $1)
NATIVE = $(if $(PORTABLE),,$(call if_accepted,-march=native) $(call if_accepted,-mprefer-vector-width=256))
# The compiler is asked once, and only if something is to be compiled.
HOT = $(eval HOT := -O2 -ftree-vectorize -fno-tree-slp-vectorize $(call if_accepted,-fpeel-loops) $(NATIVE))$(HOT)

sources = $(wildcard $(foreach area,$1,$(addprefix harness/$(area)/,*.c */*.c */*/*.c)))
objects = $(patsubst harness/%.c,$(B)/%.o,$(call sources,$1))
BASE := $(call objects,base os model)
SIM := $(call objects,sim)
JUDGE := $(call objects,judge)
RUNNER := $(call objects,runner) $(addprefix $(B)/os/,mapping.o self.o symbols.o)
REPORT := $(call objects,report)
CLI := $(call objects,toolchain course cli)
UNIT_TESTS := $(patsubst harness/%.c,$(B)/%.o,harness/tests/unit/main.c $(wildcard harness/tests/*/*_test.c))

# The lane loops are the simulator's hot path. A GPU fuses only where the PTX says so.
$(B)/sim/engine/%.o $(B)/sim/observers/%.o $(B)/sim/memory/written.o $(B)/sim/runtime/blas/calculation.o: OPTIMIZE = $(HOT)
$(B)/sim/observers/debugger/%.o: OPTIMIZE = -O0
$(addprefix $(B)/sim/observers/debugger/,stops.o store_history.o threads.o): OPTIMIZE = -O1
$(B)/sim/%.o: FLAGS += -fvisibility=hidden -ffp-contract=off -fno-math-errno -fno-trapping-math -fno-strict-aliasing
$(B)/sim/engine/instructions/quick_product.o: FLAGS += -ffp-contract=fast
$(BASE): FLAGS += -fvisibility=hidden
# These only wait for other programs or hand work on, so a quick first build matters more than quick code.
$(CLI) $(REPORT): OPTIMIZE = -O0
$(B)/sim/runtime/api/%.o $(B)/sim/runtime/graphs/%.o: OPTIMIZE = -O0
# These go through megabytes in every check.
$(addprefix $(B)/toolchain/,cache.o declarations.o prelude.o): OPTIMIZE = -O2
$(B)/tests/%.o: OPTIMIZE = -O0
$(B)/judge/%.o $(B)/sim/timing/%.o: OPTIMIZE = -O2
$(addprefix $(B)/sim/timing/,l1.o l2.o gathers.o crowding.o): OPTIMIZE = $(HOT)
$(B)/model/card.o: harness/model/cards/h100.tsv
$(B)/report/page_assets.o: $(wildcard harness/report/page/*)
$(B)/tests/%.o: INCLUDES = $$CUNIT_CFLAGS

DRAFT = $@.$$$$.tmp
KEEP_DRAFT = cksum <$(DRAFT) >$@.sum && mv -f $(DRAFT) $@
COUNT_FILE = $(eval STARTED += x)printf '\rcompiling the checker: file %s of %s\033[K' $(words $(STARTED)) $(TO_COMPILE);
LINK = $(CC) $(EXTRA_FLAGS) -o $(DRAFT) $^

.PHONY: all unit unit-sanitized
all: $(B)/libwarpwise_sim.so $(B)/libwarpwise_judge.a $(B)/libwarpwise_runner.a $(B)/warpwise
unit: $(B)/unit
unit-sanitized:
	$(MAKE) -f harness/build.mk unit B=$(B)/sanitized OPTIMIZE=-O0 \
	    EXTRA_FLAGS='$(EXTRA_FLAGS) -fsanitize=address,undefined -fno-sanitize-recover=all'
	ln -sf sanitized/unit $(B)/unit-sanitized

# Its signal and exit handlers must outlive a dlclose.
$(B)/libwarpwise_sim.so: $(SIM) $(BASE)
	$(LINK) -shared -Wl,-soname,$(@F),-z,nodelete $(LIBRARIES) && $(KEEP_DRAFT)

$(B)/warpwise: $(CLI) $(REPORT) $(BASE)
	$(LINK) $(LIBRARIES) && $(KEEP_DRAFT)

DESCRIBE := $(call objects,base model setup/describe) $(B)/course/course.o $(B)/course/selection.o
$(B)/describe: $(DESCRIBE)
	$(LINK) $(LIBRARIES) && $(KEEP_DRAFT)

$(B)/libwarpwise_judge.a: $(JUDGE) $(BASE)
$(B)/libwarpwise_runner.a: $(RUNNER)
# From an archive, the unit tests take only what they use.
$(B)/libeverything.a: $(filter-out %/main.o %/file_calls.o,$(BASE) $(SIM) $(JUDGE) $(REPORT) $(CLI))
$(B)/%.a:
	$(AR) qcs $(DRAFT) $^ && $(KEEP_DRAFT)

$(B)/unit: $(UNIT_TESTS) $(B)/libeverything.a
	$(LINK) $$CUNIT_LIBS $(LIBRARIES) && $(KEEP_DRAFT)

$(B)/%.o: harness/%.c
	@$(if $(TO_COMPILE),$(COUNT_FILE)) mkdir -p $(@D)
	$(CC) $(FLAGS) $(OPTIMIZE) $(INCLUDES) -isystem "$$CUDA_INCLUDE" -c $< -o $(DRAFT) \
	    -MMD -MP -MT $@ -MF $(DRAFT).d && cksum <$(DRAFT).d >$(@:.o=.d).sum && \
	    mv -f $(DRAFT).d $(@:.o=.d) && $(KEEP_DRAFT)

-include $(wildcard $(patsubst %.o,%.d,$(BASE) $(SIM) $(JUDGE) $(RUNNER) $(REPORT) $(CLI) $(DESCRIBE) $(UNIT_TESTS)))
