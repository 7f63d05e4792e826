# Pattern rules for GNU Make 4.2 or later. Set BAKE_ASSETS and BAKE_OUT, include this file, and depend on any of these:
#
#     from NAME.hdr or NAME.exr:  NAME.ibl.ktx2 (.ktx, .dds)  NAME.sh.json (.glsl)
#     from a scene, NAME.*:       NAME.prt.glb  NAME.glossy.glb  NAME.wavelet.glb  NAME.sdf.ktx2 (.dds)
#                                 NAME.probes.json, with NAME.probes.{records,depths,planes}.ktx2
#     without an input:           split-sum.ktx2 (.ktx, .dds, .exr, .png, .h)  kulla-conty.ktx2 (the same)
#
# With an engine in the name, the rule passes --target:
#
#     threejs, babylon, filament, bevy, gltf:  NAME.ENGINE.ibl.*  NAME.ENGINE.sh.*  split-sum.ENGINE.*
#     threejs, bevy:                           NAME.ENGINE.probes.ktx2
#     unity, godot:                            NAME.unity.sdf.vf  NAME.godot.sdf.exr
#
# NAME may include directories. Set flags in BAKE_FLAGS, per kind in BAKE_FLAGS_ibl, BAKE_FLAGS_lut and so on, or per
# engine in BAKE_FLAGS_bevy_ibl and so on. For any other file in BAKE_OUT:
#
#     $(call bake_rule,OUTPUT,TOOL,INPUT,FLAGS)

BAKE_ASSETS ?= assets
BAKE_OUT    ?= baked
BAKE_SKIES  ?= hdr exr HDR EXR
BAKE_SCENES ?= glb gltf obj fbx ply stl GLB GLTF OBJ FBX PLY STL
# The directory of the executables. If empty, PATH is searched.
BAKE_BIN    ?=

bake_goal := $(.DEFAULT_GOAL)

bake_quote  = '$(subst ','\'',$1)'
bake_equals = $(and $(findstring $1,$2),$(findstring $2,$1))

# Unlike $(@D), this allows spaces in the name.
bake_directory = $(call bake_quote,$(subst |, ,$(dir $(subst $() ,|,$@))))

# A shell script that prints each of its arguments, the depfiles, unless the file list beside it is out of date: an
# input or an output has been deleted, or a file that was missing exists. Including such a depfile would make its
# deleted source a target, and the pattern rule for that source would then hide the rule for its replacement.
define bake_select_depfiles :=
IFS=;
for depfile; do
    [ ! -e "$${depfile%.d}.files" ] || while read -r entry; do
        case $$entry in
            "missing "*) for path in $${entry#* }; do [ ! -e "$$path" ] || continue 3; done ;;
            *) [ -e "$${entry#* }" ] || continue 2 ;;
        esac;
    done < "$${depfile%.d}.files";
    printf '%s\n' "$$depfile";
done
endef

-include $(shell find $(BAKE_OUT:%=%/) -name '*.d' -type f \
    -exec sh -c $(call bake_quote,$(strip $(bake_select_depfiles))) sh {} + 2>/dev/null | sed 's/[][ *?]/\\&/g')
bake_included := $(foreach path,$(MAKEFILE_LIST),$(abspath $(path)))

# In these recipes, $1 is the tool, $2 its input, and $3 any flags.
bake_run = mkdir -p $(bake_directory) && $(BAKE_BIN:%=%/)bake-$1 $(call bake_quote,$2) -o $(call bake_quote,$@) \
           --depfile $(call bake_quote,$@.d) --file-list $(call bake_quote,$@.files) $(BAKE_FLAGS) $3

# Each OUTPUT depends on OUTPUT.command, which is rewritten if the command has changed or OUTPUT.d was not included.
bake_command       = $(strip $1 $2 $(BAKE_FLAGS) $3)
bake_is_up_to_date = $(and $(findstring $(abspath $(@:.command=.d)),$(bake_included)), \
                           $(call bake_equals,$(bake_command),$(strip $(file <$@))))
bake_update_stamp  = $(if $(bake_is_up_to_date),,$(shell mkdir -p $(bake_directory))$(file >$@,$(bake_command)))

# $1 is the target or its pattern, $2 its source, $3 the tool, $4 the tool's input, and $5 the flags.
# The + keeps make -n and make -q from assuming that the stamp has changed.
# $? is empty if a bare .SECONDARY runs the recipe needlessly.
define bake_rule_text
$1: $2 $1.command ; $$(if $$?,$$(call bake_run,$3,$4,$5))
$1.command: $2 bake_force ; +$$(call bake_update_stamp,$3,$4,$5)
.PRECIOUS: $1.command
endef

.PHONY: bake_force

# For lut, INPUT is the table's name. FLAGS go through a variable, because they may contain commas.
bake_rule = $(eval bake_flags_$1 := $$4)$(eval \
    $(call bake_rule_text,$1,$(if $(filter lut,$2),,$3),$2,$(if $(filter lut,$2),$3,$$<),$$(bake_flags_$1)))

# $1 is the kind, and $2 any engine.
bake_get_flags = $(BAKE_FLAGS_$1) $(if $2,--target $2 $(BAKE_FLAGS_$2_$1))

# $1 is the kind, $2 its extensions, $3 the tool, $4 the sources' extensions, $5 any engine, and $6 any flags.
bake_rules = $(foreach suffix,$2,$(foreach directory,$(BAKE_ASSETS),$(foreach extension,$4,$(eval $(call \
    bake_rule_text,$(BAKE_OUT)/%$(5:%=.%).$1.$(suffix),$(directory)/%.$(extension),$3,$$<,$6 \
    $$(call bake_get_flags,$1,$5))))))

bake_sky_engines := threejs babylon filament bevy gltf

bake_sky_rules = $(call bake_rules,ibl,ktx2 ktx dds,ibl,$(BAKE_SKIES),$1,) \
                 $(call bake_rules,sh,json glsl,sh,$(BAKE_SKIES),$1,)

$(call bake_sky_rules,)
$(foreach engine,$(bake_sky_engines),$(call bake_sky_rules,$(engine)))
$(call bake_rules,prt,glb,prt,$(BAKE_SCENES))
$(call bake_rules,glossy,glb,prt,$(BAKE_SCENES),,--glossy)
$(call bake_rules,wavelet,glb,wavelet,$(BAKE_SCENES))
$(call bake_rules,sdf,ktx2 dds,sdf,$(BAKE_SCENES))
$(call bake_rules,sdf,vf,sdf,$(BAKE_SCENES),unity)
$(call bake_rules,sdf,exr,sdf,$(BAKE_SCENES),godot)
$(call bake_rules,probes,json,probes,$(BAKE_SCENES))
$(foreach engine,threejs bevy,$(call bake_rules,probes,ktx2,probes,$(BAKE_SCENES),$(engine)))

# The manifest's rule writes these.
$(BAKE_OUT)/%.probes.records.ktx2: $(BAKE_OUT)/%.probes.json ;
$(BAKE_OUT)/%.probes.depths.ktx2: $(BAKE_OUT)/%.probes.json ;
$(BAKE_OUT)/%.probes.planes.ktx2: $(BAKE_OUT)/%.probes.json ;
.PRECIOUS: $(BAKE_OUT)/%.probes.json

# $1 is any engine. The % stands for the hyphen: unlike an explicit rule, a pattern rule yields to the user's own.
bake_table_rules = $(foreach table,split-sum kulla-conty,$(foreach suffix,ktx2 ktx dds exr png h,$(eval $(call \
    bake_rule_text,$(BAKE_OUT)/$(subst -,%,$(table))$(1:%=.%).$(suffix),,lut,$(table),$$(call bake_get_flags,lut,$1)))))

$(call bake_table_rules,)
$(foreach engine,$(bake_sky_engines),$(call bake_table_rules,$(engine)))

.DEFAULT_GOAL := $(bake_goal)
