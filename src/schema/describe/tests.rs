use super::*;

#[test]
fn the_toml_of_the_whole_catalog_loads_as_the_same_catalog() {
    let built_in = Catalog::load(None).unwrap();
    let all = |catalog: &Catalog| catalog.toml(catalog.names().map(|(_, named)| named));
    let again = Catalog::with_text(&all(&built_in)).unwrap();
    assert_eq!(all(&again), all(&built_in));
    for (name, named) in built_in.names() {
        assert_eq!(again.fingerprint(named), built_in.fingerprint(named), "{name}");
    }
    for (id, def) in built_in.structs() {
        assert_eq!(again.type_crc(id), built_in.type_crc(id), "{}", def.name);
    }
}

#[test]
fn a_fingerprint_changes_with_the_layout_and_not_with_notes() {
    let base = "version = 1
        [struct.A]
        size = 16
        fields = [{ offset = 0, name = 'b', type = 'nullable<B>' }, { offset = 4, name = 'a', type = 'array<A>' }]
        [struct.B]
        size = 12
        note = 'old'
        fields = [{ offset = 0, name = 'x', type = 'u32' }, { offset = 4, name = 'e', type = 'E' }]
        [enum.E]
        values = [{ value = 1, name = 'one' }]";
    let fingerprint = |from: &str, to: &str| {
        let catalog = Catalog::with_text(&base.replace(from, to)).unwrap();
        catalog.fingerprint(catalog.named("A").unwrap())
    };
    let (x, e) = ("{ offset = 0, name = 'x', type = 'u32' }", "{ offset = 4, name = 'e', type = 'E' }");
    let changes = [
        ("'x'", "'y'"),
        ("'u32'", "'i32'"),
        ("offset = 4, name = 'e'", "offset = 8, name = 'e'"),
        ("size = 12", "size = 20"),
        ("value = 1", "value = 2"),
        ("'array<A>'", "'array<A>', count_offset = 8"),
        (&format!("{x}, {e}"), &format!("{e}, {x}")),
        ("'old'", "'old'"),
    ];
    let distinct: foldhash::HashSet<_> = changes.iter().map(|(from, to)| fingerprint(from, to)).collect();
    assert_eq!(distinct.len(), changes.len());
    assert_eq!(fingerprint("'old'", "'new'"), fingerprint("'old'", "'old'"));
}

#[test]
fn every_link_leads_to_a_page() {
    let catalog = Catalog::load(None).unwrap();
    let pages = catalog.pages();
    let mut links = 0;
    for page in pages.iter().filter(|page| page.name.ends_with(".md")) {
        for target in catalog.page(page).split("](").skip(1).filter_map(|rest| rest.split(')').next()) {
            assert!(pages.iter().any(|other| other.name == target), "{} links to {target}", page.name);
            links += 1;
        }
    }
    assert!(links > 500);
}

#[test]
fn the_page_of_a_struct() {
    let catalog = Catalog::load(None).unwrap();
    insta::assert_snapshot!(catalog.markdown(catalog.named("phase").unwrap()));
    assert_eq!(catalog.named("Phaze").unwrap_err(), "there is no struct or enum Phaze; did you mean Phase?");
}
