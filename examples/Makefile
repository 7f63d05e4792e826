# An example pipeline: bakes a directory of assets and renders screenshots of the results.
#     make                                  with generated assets
#     make ENV=my-sky.hdr MESH=my-mesh.glb  with your own

MAKEFILE_DIRECTORY := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
# The executables, in the build directory or the install prefix.
BIN  ?= $(firstword $(wildcard $(MAKEFILE_DIRECTORY)/../build/bin $(MAKEFILE_DIRECTORY)/../../../bin))
OUT  ?= out
# Not ?=, because shells use ENV for their startup file.
ENV   = $(OUT)/assets/sky.hdr
MESH  = $(OUT)/assets/knot.obj
PATHS = 256

BAKE_BIN    = $(BIN)
BAKE_OUT    = $(OUT)
BAKE_ASSETS = $(sort $(patsubst %/,%,$(dir $(ENV) $(MESH))) $(OUT)/assets)
include $(MAKEFILE_DIRECTORY)/../pipeline/bake.mk

BAKE_FLAGS_sh      = --bands 5
BAKE_FLAGS_prt     = --bands 5 --samples $(PATHS)
BAKE_FLAGS_glossy  = --samples $(PATHS)
BAKE_FLAGS_wavelet = --samples $(PATHS)
BAKE_FLAGS_sdf     = --size 128 --padding 0.15
BAKE_FLAGS_probes  = --sun=-0.6,0.65,0.5 --env 0.25,0.32,0.45 --light indirect --spacing 0.2

# Outputs are named after their inputs, so that those of several inputs can be compared.
get_stem        = $(basename $(notdir $1))
env_name       := $(call get_stem,$(ENV))
env_prefix     := $(OUT)/$(env_name)
mesh_prefix    := $(OUT)/$(call get_stem,$(MESH))
room_prefix    := $(OUT)/example-room
room_obj       := $(OUT)/assets/example-room.obj
ibl_files      := $(env_prefix).ibl.ktx2 $(env_prefix).sh.json
take_screenshot = $(BIN)/bake-view $^ --screenshot $@
front_camera    = --orbit 0,18 --zoom 1.7
panorama_camera = --panorama 0,0.8,0.9

.PHONY: all clean
all: $(env_prefix)-spheres.png $(env_prefix)-levels.png \
     $(mesh_prefix)-glossy-$(env_name).png $(mesh_prefix)-sdf.png $(mesh_prefix)-slice.png $(room_prefix)-probes.png \
     $(patsubst %,$(room_prefix)-%-$(env_name).png,prt wavelet split reflections)

clean:
	rm -rf $(OUT)

# The reference image, and a local reflection probe: a panorama that is prefiltered like any environment map.

reference := $(room_prefix)-$(env_name).exr
panorama  := $(room_prefix)-inside-$(env_name).exr

$(call bake_rule,$(reference),render,$(room_obj),--env $(ENV) $(front_camera) --samples $(PATHS))
$(call bake_rule,$(panorama),render,$(room_obj),--env $(ENV) $(panorama_camera) --width 512 --samples 32)
$(call bake_rule,$(panorama:.exr=.ktx2),ibl,$(panorama),--size 128)
$(reference) $(panorama): $(ENV)

# Screenshots

$(env_prefix)-spheres.png: $(ibl_files) $(OUT)/split-sum.ktx2 $(OUT)/kulla-conty.ktx2
	$(take_screenshot)

$(env_prefix)-levels.png: $(env_prefix).ibl.ktx2
	$(BIN)/bake-info $< --preview $@ > $(env_prefix).txt

$(mesh_prefix)-glossy-$(env_name).png: $(mesh_prefix).glossy.glb $(ibl_files)
	$(take_screenshot) --roughness 0.25 --metalness 1 --sky-blur 0.2

$(mesh_prefix)-sdf.png: $(mesh_prefix).sdf.ktx2
	$(take_screenshot) --orbit 20,22 --zoom 1.5

$(mesh_prefix)-slice.png: $(mesh_prefix).sdf.ktx2
	$(take_screenshot) --orbit 20,22 --zoom 1.2 --slice z

$(room_prefix)-prt-$(env_name).png $(room_prefix)-wavelet-$(env_name).png: $(room_prefix)-%-$(env_name).png: \
        $(room_prefix).%.glb $(ENV)
	$(take_screenshot) $(front_camera) --sky-blur 0.2

$(room_prefix)-split-$(env_name).png: $(room_prefix).wavelet.glb $(ENV) $(reference)
	$(take_screenshot) --overlay state

$(room_prefix)-probes.png: $(room_prefix).probes.json $(room_obj)
	$(take_screenshot) $(front_camera) --mover 1

$(room_prefix)-reflections-$(env_name).png: $(panorama:.exr=.ktx2)
	$(take_screenshot) --color 0.9,0.9,0.9

include $(MAKEFILE_DIRECTORY)/assets.mk
