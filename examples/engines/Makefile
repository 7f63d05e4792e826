# Bakes one environment map for each engine's example page. Then: npm install && python3 -m http.server
#     make                                  with generated assets
#     make ENV=my-sky.hdr MESH=my-mesh.glb  with your own
#     make -f PATH/TO/Makefile              in another directory, which receives copies of the pages

MAKEFILE_DIRECTORY := $(patsubst %/,%,$(dir $(realpath $(lastword $(MAKEFILE_LIST)))))
# The executables, in the build directory or the install prefix.
BIN  ?= $(firstword $(wildcard $(MAKEFILE_DIRECTORY)/../../build/bin $(MAKEFILE_DIRECTORY)/../../../../bin))
OUT  ?= baked
# Not ?=, because shells use ENV for their startup file.
ENV   = $(OUT)/assets/sky.hdr
MESH  = $(OUT)/assets/knot.obj

BAKE_BIN = $(BIN)
BAKE_OUT = $(OUT)
include $(MAKEFILE_DIRECTORY)/../../pipeline/bake.mk

pages := $(notdir $(wildcard $(addprefix $(MAKEFILE_DIRECTORY)/,*.html *.js package.json .npmrc)))

.PHONY: all
all: $(OUT)/three.ktx2 $(OUT)/babylon.dds $(OUT)/babylon-table.dds $(OUT)/filament.ktx \
     $(OUT)/mesh.prt.glb $(OUT)/sky.sh.json $(pages)

$(call bake_rule,$(OUT)/mesh.prt.glb,prt,$(MESH))
$(call bake_rule,$(OUT)/sky.sh.json,sh,$(ENV),--exposure -1)
$(call bake_rule,$(OUT)/three.ktx2,ibl,$(ENV),--target threejs --skybox $(OUT)/three-sky.ktx2 --compress zstd)
$(call bake_rule,$(OUT)/babylon.dds,ibl,$(ENV),--target babylon --sh $(OUT)/babylon.sh.json)
$(call bake_rule,$(OUT)/babylon-table.dds,lut,split-sum,--target babylon)
$(call bake_rule,$(OUT)/filament.ktx,ibl,$(ENV),--target filament --skybox $(OUT)/filament-sky.ktx)

# A file that exists is never replaced, so the copies can be edited.
$(filter-out $(wildcard $(pages)),$(pages)):
	cp $(MAKEFILE_DIRECTORY)/$@ $@

include $(MAKEFILE_DIRECTORY)/../assets.mk
