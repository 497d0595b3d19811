use super::*;
use crate::schema::Named;

fn id(catalog: &Catalog, name: &str) -> StructId {
    let Ok(Named::Struct(id)) = catalog.named(name) else { panic!("{name} is no struct") };
    id
}

#[track_caller]
fn assert_values(catalog: &Catalog, expected: &[(&str, u32)]) {
    for &(name, value) in expected {
        let computed = catalog.type_crc(id(catalog, name)).map(hash::spell_id);
        assert_eq!(computed, Some(hash::spell_id(value)), "{name}");
    }
}

/// The values are those that Aisoga/OpenDawngateServer lists for Dawngate.
#[test]
fn the_structs_that_dawngate_shares_have_its_published_values() {
    let published = [
        ("cAnimatedData", 0x20F0_5803),
        ("cAnimatorData", 0xC1BF_2068),
        ("cAssetProperty", 0xD270_C5DE),
        ("cAssetPropertyList", 0xB49E_769C),
        ("cAssetQueryString", 0xB66B_B791),
        ("cCameraComponent", 0xD1AE_8404),
        ("cCameraComponentData", 0xF51A_8C20),
        ("cCinematicView", 0x3558_D080),
        ("Cinematic", 0x3C9A_9DCA),
        ("cLayerPrefs", 0xF4FF_15B6),
        ("cLongDescription", 0x4357_3F50),
        ("cMapCameraData", 0xFE9B_85CD),
        ("cOccluderData", 0x6EED_7CEF),
        ("CollisionVolumeDef", 0xCA65_029A),
        ("cParallelLightData", 0x45C4_8E85),
        ("cSPBoundingBox", 0x218B_AFF8),
        ("cSplineCameraData", 0x7AAD_1613),
        ("cSplineCameraNodeBaseData", 0xA0CB_C24C),
        ("cSplineCameraNodeData", 0xB6B3_BA91),
        ("cToolPos", 0xB788_C027),
        ("cWaterSimData", 0xF85D_519A),
        ("EventListenerData", 0xC04F_1D76),
        ("EventListenerDef", 0xFD01_E839),
        ("GameObjectGfxStateTuning", 0x7A01_F862),
        ("LevelCameraSettings", 0x14A5_81A8),
        ("LevelKey", 0xE2B4_74C6),
        ("LevelMarkerset", 0x994C_322E),
        ("LocomotionTuning", 0x523C_F72C),
        ("NavMeshLayer", 0x3D46_DA68),
        ("NavPowerTuning", 0x4F19_0D2A),
        ("TriggerVolumeEvents", 0xD8B1_9FA5),
        ("cVolumeDef", 0x3366_1345),
    ];
    assert_values(&Catalog::load(None).unwrap(), &published);
}

/// Dawngate's lights hold the path of their texture in 128 bytes, where Darkspore's have a key.
#[test]
fn the_lights_have_dawngates_values_once_they_have_its_texture_path() {
    let mut catalog = Catalog::load(None).unwrap();
    let published =
        [("cPointLightData", 0xF8CC_CF06), ("cSpotLightData", 0x6982_A84B), ("cLineLightData", 0xA4B3_135A)];
    for (name, _) in published {
        let id = id(&catalog, name);
        let def = &mut catalog[id];
        let gobo = def.fields.iter_mut().find(|field| field.name == "gobo").unwrap();
        let (start, growth) = (gobo.offset, 128 - 16);
        gobo.ty = Ty::Chars(128);
        for field in def.fields.iter_mut().filter(|field| field.offset > start) {
            field.offset += growth;
            field.registered_offset = field.registered_offset.map(|offset| offset + growth);
        }
        def.size += growth;
    }
    assert_values(&catalog, &published);
}

/// No game has given these. They come from a second implementation of the hash.
#[test]
fn the_mended_tables_have_their_expected_values() {
    let mended = [
        ("cEffectEventData", 0x2115_CF81),
        ("ServerEventDef", 0xD2DA_68E2),
        ("cKeyAsset", 0xBD04_DEF5),
        ("PlayerClass", 0x3EAE_24FD),
        ("cLineLightData", 0xC714_EBA3),
        ("Markerset", 0x2F63_2FC6),
    ];
    assert_values(&Catalog::load(None).unwrap(), &mended);
}

fn value_of_a(tables: &str) -> Option<u32> {
    let catalog = Catalog::with_text(&format!("version = 1\n{tables}")).unwrap();
    catalog.type_crc(id(&catalog, "A"))
}

#[test]
fn the_words_are_the_documented_ones() {
    let tables = "[struct.A]
        size = 64
        type_version = 3
        fields = [
          { offset = 4, name = 'Modes', type = 'E', repeat = 2 },
          { offset = 12, name = 'list', type = 'array<E>' },
          { offset = 20, name = 'keys', type = 'key', repeat = 2 },
          { offset = 0, name = 'flag', type = 'bool', registered_offset = 9 },
        ]
        [enum.E]
        values = [{ value = 0xFFFFFFFF, name = 'Off' }, { value = 0, name = 'on' }]";
    let name = |text: &str| hash::name(text.as_bytes());
    let words = [
        [name("a"), 64, 8 + 4 + 8 + 1, 3],
        [name("off"), u32::MAX, name("on"), 0],
        [name("modes"), 0x0963_39A2, 4, 0],
        [name("list"), 0x0963_39A2, 12, 1],
        [name("keys"), 0x4684_2E82, 32, 2],
        [name("flag"), 0x68FE_5F59, 9, 3],
    ];
    let bytes = words.as_flattened().iter().flat_map(|word| word.to_le_bytes());
    let expected =
        bytes.fold(0x811C_9DC5, |hash: u32, byte| hash.wrapping_mul(0x0100_0193) ^ u32::from(byte));
    assert_eq!(value_of_a(tables), Some(expected));
}

#[test]
fn a_struct_that_reaches_a_cycle_has_no_value_and_a_long_chain_has_one() {
    let link = |name: &str, next: &str| {
        format!("[struct.{name}]\nsize = 4\nfields = [{{ offset = 0, name = 'next', type = '{next}' }}]\n")
    };
    assert_eq!(value_of_a(&(link("A", "nullable<B>") + &link("B", "nullable<B>"))), None);

    let mut chain = link("A", "nullable<S0>") + "extension = 'A'\n";
    chain.extend((0..20_000).map(|n| link(&format!("S{n}"), &format!("nullable<S{}>", n + 1))));
    assert!(value_of_a(&(chain + &link("S20000", "u32"))).is_some());
}

#[test]
fn three_types_are_known_to_have_another_value_in_the_game() {
    let catalog = Catalog::load(None).unwrap();
    let layouts = catalog.formats().iter().flat_map(|format| &format.layouts);
    let placeholders: Vec<_> = layouts.filter_map(|&id| catalog.placeholder_in_type_crc(id)).collect();
    assert_eq!(placeholders, ["ChainLevels_v103", "ChainLevels", "NounType", "PVPLevels"]);
}
