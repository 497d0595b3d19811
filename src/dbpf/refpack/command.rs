//! Reads one command, by table and without a branch.

use super::STOP;

pub struct Command {
    /// Bytes of the command itself.
    pub len: usize,
    pub literals: usize,
    /// Zero for a command that copies nothing, as is its `distance`.
    pub copy: usize,
    pub distance: usize,
}

/// What a command's first byte says, and which bits of the next three add to that.
#[derive(Clone, Copy)]
struct Form {
    len: u8,
    literals: u8,
    literal_mask: u8,
    copy: u16,
    copy_mask: u8,
    distance: u32,
    distance_shift: u8,
    distance_mask: u16,
}

impl Form {
    const fn of(first: u8) -> Self {
        let (literals, a) = (first & 3, first as u32);
        let none = Self {
            len: 1,
            literals,
            literal_mask: 0,
            copy: 0,
            copy_mask: 0,
            distance: 0,
            distance_shift: 8,
            distance_mask: 0,
        };
        match first {
            0x00..0x80 => {
                let (copy, distance) = ((a as u16 >> 2 & 7) + 3, ((a & 0x60) << 3) + 1);
                Self { len: 2, copy, distance, distance_shift: 16, distance_mask: 0xFF, ..none }
            }
            0x80..0xC0 => {
                let copy = (a as u16 & 0x3F) + 4;
                Self {
                    len: 3,
                    literals: 0,
                    literal_mask: 3,
                    copy,
                    distance: 1,
                    distance_mask: 0x3FFF,
                    ..none
                }
            }
            0xC0..0xE0 => {
                let (copy, distance) = (((a as u16 & 0x0C) << 6) + 5, ((a & 0x10) << 12) + 1);
                Self { len: 4, copy, copy_mask: 0xFF, distance, distance_mask: 0xFFFF, ..none }
            }
            0xE0..STOP => Self { literals: ((first & 0x1F) + 1) * 4, ..none },
            STOP.. => none,
        }
    }
}

static FORMS: [Form; 256] = {
    let (mut forms, mut first) = ([Form::of(0); 256], 0);
    while first < forms.len() {
        forms[first] = Form::of(first as u8);
        first += 1;
    }
    forms
};

impl Command {
    #[inline(always)]
    pub fn read(bytes: [u8; 4]) -> Self {
        let [first, second, _, fourth] = bytes;
        let form = &FORMS[usize::from(first)];
        let far = u32::from_be_bytes(bytes).wrapping_shr(form.distance_shift.into())
            & u32::from(form.distance_mask);
        Self {
            len: usize::from(form.len & 7),
            literals: usize::from(form.literals | second >> 6 & form.literal_mask),
            copy: usize::from(form.copy) + usize::from(fourth & form.copy_mask),
            distance: (form.distance + far) as usize,
        }
    }
}
