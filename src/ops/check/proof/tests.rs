//! Pretends that the game differs from the built-in catalog in one place, and sees what the comparison says.

use fastrand::Rng;

use super::*;
use crate::schema::{Build, Field, Ty};

/// How many differences of each kind are tried.
const TRIALS: usize = 25;

/// These are made up without regard to the changes that the search tries, so that its share means something.
#[derive(Clone, Copy)]
enum Difference {
    FieldName,
    FieldType,
    FieldOffset,
    FieldOrder,
    EnumNumber,
    EnumLabel,
}

impl Difference {
    const ALL: [Self; 6] = [
        Self::FieldName,
        Self::FieldType,
        Self::FieldOffset,
        Self::FieldOrder,
        Self::EnumNumber,
        Self::EnumLabel,
    ];

    /// As `docs/mending.md` describes it.
    fn description(self) -> &'static str {
        match self {
            Self::FieldName => "a field's name has a typing error",
            Self::FieldType => "a field has any other built-in type that fits",
            Self::FieldOffset => "a field has any other free offset, or that of another field",
            Self::FieldOrder => "a field's row is anywhere else",
            Self::EnumNumber => "an enum's value has a number up to 8 away",
            Self::EnumLabel => "an enum's label has a typing error",
        }
    }

    /// Changes the struct `id`, or the enum of one of its fields. The result may be invalid, or no change at
    /// all.
    fn make(self, game: &mut Catalog, id: StructId, rng: &mut Rng) -> Option<()> {
        let size = game[id].size;
        let fields = &mut game[id].fields;
        let (one, other) = (rng.choice(0..fields.len())?, rng.choice(0..fields.len())?);
        match self {
            Self::FieldName => fields[one].name = mistyped(&fields[one].name, rng),
            Self::FieldType => {
                let (_, element) = rng.choice(Vec::from_iter(Ty::words()))?;
                if fields[one].ty.target().is_none() {
                    fields[one].ty = fields[one].ty.with_element(element);
                }
            }
            Self::FieldOffset if rng.bool() => fields[one].offset = rng.usize(..size) & !3,
            Self::FieldOffset => {
                (fields[one].offset, fields[other].offset) = (fields[other].offset, fields[one].offset);
            }
            Self::FieldOrder => {
                let field = fields.remove(one);
                fields.insert(other, field);
            }
            Self::EnumNumber | Self::EnumLabel => {
                let id = rng.choice(Vec::from_iter(fields.iter().filter_map(Field::hashed_enum)))?;
                let mut values = game[id].values.to_vec();
                let (number, label) = rng.choice(&mut values)?;
                match self {
                    Self::EnumNumber => *number = number.wrapping_add_signed(rng.i32(-8..=8)),
                    _ => *label = mistyped(label, rng).into(),
                }
                game[id].values = values.into();
            }
        }
        Some(())
    }
}

/// `word` with one letter lost, doubled, replaced, or exchanged with the one before it.
fn mistyped(word: &str, rng: &mut Rng) -> String {
    let mut letters: Vec<_> = word.chars().collect();
    let at = rng.usize(..letters.len());
    match rng.u8(..4) {
        0 => drop(letters.remove(at)),
        1 => letters.insert(at, letters[at]),
        2 => letters[at] = rng.lowercase(),
        _ => letters.swap(at, at.saturating_sub(1)),
    }
    letters.into_iter().collect()
}

/// The root struct of each type in the newer build, without the name table, which has no row of its own.
fn roots(catalog: &Catalog) -> Vec<StructId> {
    let formats = catalog.formats().iter().filter(|format| !format.is_name_table());
    formats.map(|format| catalog.layout(format, Build::V127)).collect()
}

fn values(catalog: &Catalog, roots: &[StructId]) -> Vec<u32> {
    roots.iter().map(|&root| catalog.type_crc(root).unwrap()).collect()
}

/// What a name table with one row for each of `roots` holds, if `game` describes the game.
fn evidence<'a>(ours: &'a Catalog, game: &Catalog, roots: &[StructId]) -> Evidence<'a> {
    let mut evidence = Evidence { catalog: ours, by_type: BTreeMap::new() };
    for (&root, value) in roots.iter().zip(values(game, roots)) {
        evidence
            .add(0, &RecordedTypeCrc { extension: ours[root].extension.clone().unwrap(), value, rows: 1 });
    }
    evidence
}

/// A valid catalog that differs from `ours` in one struct which `roots` reach.
fn game_with(
    difference: Difference,
    ours: &Catalog,
    roots: &[StructId],
    rng: &mut Rng,
) -> (Catalog, StructId) {
    let reachable = ours.reachable_structs(roots);
    let mut game = ours.clone();
    loop {
        let id = *rng.choice(&reachable).unwrap();
        if difference.make(&mut game, id, rng).is_none() {
            continue;
        }
        if game.type_crc(id) != ours.type_crc(id) && game.has_valid_offsets(id) && game.is_valid() {
            return (game, id);
        }
        game[id] = ours[id].clone();
        for enum_id in ours[id].fields.iter().filter_map(Field::hashed_enum) {
            game[enum_id] = ours[enum_id].clone();
        }
    }
}

/// Asserts what must hold for any difference, and says whether a mend is found.
fn is_mended(difference: Difference, ours: &Catalog, rng: &mut Rng) -> bool {
    let roots = roots(ours);
    let (game, changed) = game_with(difference, ours, &roots, rng);
    let evidence = evidence(ours, &game, &roots);
    let proof = |root| evidence.proof(root, &HashSet::from_iter([0])).unwrap();
    let (unproved, proved): (Vec<_>, Vec<_>) =
        roots.iter().partition(|&&root| proof(root) == Proof::Unproved);
    assert!(
        !unproved.is_empty() && !ours.reachable_structs(&proved).contains(&changed),
        "{}",
        ours[changed].name
    );

    // Each of the unproved types would give the same mend, and the smallest gives it soonest.
    let root = *unproved.iter().min_by_key(|&&root| ours.reachable_structs(&[root]).len()).unwrap();
    let of_type = &evidence.by_type[&ours[root].extension.as_ref().unwrap().to_ascii_lowercase()];
    let proved_tables = search::ProvedTables::new(ours, &evidence.proved_layouts());
    let comparisons = evidence.compare_type(of_type, &HashSet::from_iter([root]), &proved_tables);
    assert!(comparisons[0].is_mismatch() && comparisons[0].tried > 0);
    let Some(mend) = &comparisons[0].mend else { return false };
    let mended = Catalog::with_text(&mend.toml).unwrap();
    assert_eq!(values(&mended, &self::roots(&mended)), values(&game, &roots), "{}", mend.change);
    true
}

#[test]
fn each_single_difference_is_unproved_and_the_guide_gives_the_share_that_is_mended() {
    let ours = Catalog::load(None).unwrap();
    let mut table = String::new();
    for (kind, difference) in Difference::ALL.into_iter().enumerate() {
        let seeds = (kind * TRIALS..(kind + 1) * TRIALS).into_par_iter();
        let mended =
            seeds.filter(|&seed| is_mended(difference, &ours, &mut Rng::with_seed(seed as u64))).count();
        table += &format!("| {} | {mended} of {TRIALS} |\n", difference.description());
    }
    let guide = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/mending.md")).unwrap();
    assert!(guide.contains(&table), "docs/mending.md must have:\n{table}");
}
