//! Reads one command, by table and without a branch.
//!
//! The kinds of command follow each other in no pattern, so the processor would often mispredict a branch on
//! the kind. Instead, one formula reads them all, and a table gives its terms for each first byte.
//!
//! These are the bits of each kind. `L` counts the literals, `C` is the length of the copy less its minimum,
//! and `D` is the distance less one:
//!
//! ```text
//! short copy   0DDCCCLL DDDDDDDD
//! medium copy  10CCCCCC LLDDDDDD DDDDDDDD
//! long copy    110DCCLL DDDDDDDD DDDDDDDD CCCCCCCC
//! literal run  111LLLLL                              (L + 1) * 4 literals
//! stop         111111LL
//! ```

use super::{
    LITERAL_RUN, LONG_COPY, MAX_COMMAND_LEN, MEDIUM_COPY, MIN_LONG_COPY, MIN_MEDIUM_COPY, MIN_SHORT_COPY,
    SHORT_COPY, STOP,
};

pub struct Command {
    /// The length of the command itself, without its literals.
    pub len: usize,
    pub literals: usize,
    /// The length of the copy. It is zero for a command that copies nothing, and so is `distance`.
    pub copy: usize,
    pub distance: usize,
}

/// What a command's first byte says, and which bits of the next three add to that.
#[derive(Clone, Copy)]
struct Form {
    len: u8,
    literals: u8,
    /// Selects from the top two bits of the second byte.
    literal_mask: u8,
    copy: u16,
    /// Selects from the fourth byte.
    copy_mask: u8,
    distance: u32,
    /// The shift and the mask select from all four bytes, taken as one big-endian word.
    distance_shift: u8,
    distance_mask: u16,
}

impl Form {
    const fn of(first: u8) -> Self {
        let (literals, bits) = (first & 3, first as u32);
        let no_copy = Self {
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
            SHORT_COPY..MEDIUM_COPY => {
                let copy = (bits as u16 >> 2 & 7) + MIN_SHORT_COPY as u16;
                let distance = ((bits & 0x60) << 3) + 1;
                Self { len: 2, copy, distance, distance_shift: 16, distance_mask: 0xFF, ..no_copy }
            }
            MEDIUM_COPY..LONG_COPY => {
                let copy = (bits as u16 & 0x3F) + MIN_MEDIUM_COPY as u16;
                Self {
                    len: 3,
                    literals: 0,
                    literal_mask: 3,
                    copy,
                    distance: 1,
                    distance_mask: 0x3FFF,
                    ..no_copy
                }
            }
            LONG_COPY..LITERAL_RUN => {
                let copy = ((bits as u16 & 0x0C) << 6) + MIN_LONG_COPY as u16;
                let distance = ((bits & 0x10) << 12) + 1;
                Self { len: 4, copy, copy_mask: 0xFF, distance, distance_mask: 0xFFFF, ..no_copy }
            }
            LITERAL_RUN..STOP => Self { literals: ((first & 0x1F) + 1) * 4, ..no_copy },
            STOP.. => no_copy,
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
    /// Reads the command that starts `bytes`. The bytes after its end may have any value.
    #[inline(always)]
    pub fn read(bytes: [u8; MAX_COMMAND_LEN]) -> Self {
        let [first, second, _, fourth] = bytes;
        let form = &FORMS[usize::from(first)];
        let low_distance = u32::from_be_bytes(bytes).wrapping_shr(form.distance_shift.into())
            & u32::from(form.distance_mask);
        Self {
            // The mask changes no length. It tells the compiler that the length is small, for its bounds
            // checks.
            len: usize::from(form.len & 7),
            literals: usize::from(form.literals | second >> 6 & form.literal_mask),
            copy: usize::from(form.copy) + usize::from(fourth & form.copy_mask),
            distance: (form.distance + low_distance) as usize,
        }
    }
}
