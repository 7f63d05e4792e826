# Rules that generate the example assets in $(OUT)/assets.

materials_path := $(dir $(lastword $(MAKEFILE_LIST)))materials.mtl
generate_asset  = mkdir -p $(@D) && $(BIN)/../libexec/bake/make-asset $1 -o $@

$(OUT)/assets/sky.hdr:
	$(call generate_asset,sky)

$(OUT)/assets/knot.obj: | $(OUT)/assets/materials.mtl
	$(call generate_asset,knot)

$(OUT)/assets/example-room.obj: | $(OUT)/assets/materials.mtl
	$(call generate_asset,room)

$(OUT)/assets/materials.mtl: $(materials_path)
	mkdir -p $(@D) && cp $< $@
