//! Builds bundles and the data of WebGL builds.

use std::io::Write;

use lzma_rust2::{LzmaOptions, LzmaWriter};

use super::{CAB, RESOURCE, objects, pad, resource, serialized};

pub const STORED: u16 = 0;
pub const LZMA: u16 = 1;
pub const LZ4: u16 = 2;
pub const LZ4HC: u16 = 3;

pub const INFO_AT_END: u32 = 0x80;
pub const PADDED: u32 = 0x200;

pub fn compress(codec: u16, bytes: &[u8]) -> Vec<u8> {
    match codec {
        LZ4 | LZ4HC => lz4_flex::block::compress(bytes),
        LZMA => {
            let options = LzmaOptions { dict_size: 1 << 16, ..LzmaOptions::with_preset(0) };
            let properties = [&[options.get_props()][..], &options.dict_size.to_le_bytes()].concat();
            // With an end marker, because some readers decode past the stated size without one.
            let mut writer = LzmaWriter::new_no_header(properties, &options, true).unwrap();
            writer.write_all(bytes).unwrap();
            writer.finish().unwrap()
        }
        _ => bytes.into(),
    }
}

pub struct Block {
    pub size: u32,
    pub codec: u16,
    pub stored: Vec<u8>,
}

#[derive(Clone)]
pub struct File {
    pub name: String,
    pub offset: u64,
    pub size: u64,
    pub flags: u32,
}

/// A bundle before it is written, so that a test can bend any part of it.
pub struct Bundle {
    pub signature: &'static str,
    pub version: u32,
    pub engine: &'static str,
    pub has_padded_header: bool,
    /// The low bits are the codec of the block info.
    pub flags: u32,
    pub blocks: Vec<Block>,
    pub files: Vec<File>,
}

impl Bundle {
    /// `files`, cut into blocks of `block_size` bytes.
    pub fn new(version: u32, codec: u16, block_size: usize, files: &[(&str, &[u8])]) -> Self {
        let (mut stream, mut directory) = (Vec::new(), Vec::new());
        for &(name, bytes) in files {
            let flags = if name.ends_with(".resS") { 0 } else { 4 };
            directory.push(File {
                name: name.into(),
                offset: stream.len() as u64,
                size: bytes.len() as u64,
                flags,
            });
            stream.extend_from_slice(bytes);
        }
        let block = |bytes: &[u8]| Block { size: bytes.len() as u32, codec, stored: compress(codec, bytes) };
        let (engine, padded) = match version {
            6 => ("2018.4.4f1", 0),
            7 => ("2020.2.2f1", 0),
            _ => ("2022.3.18f1", PADDED),
        };
        let (flags, blocks) =
            (0x40 | padded | u32::from(codec), stream.chunks(block_size).map(block).collect());
        Self {
            signature: "UnityFS",
            version,
            engine,
            has_padded_header: version >= 7,
            flags,
            blocks,
            files: directory,
        }
    }

    /// The sample [`objects`] and a [`resource`] of 300 bytes, in blocks of 512.
    pub fn sample(version: u32, codec: u16, serialized_version: u32) -> Self {
        let cab = serialized(serialized_version, true, &objects());
        Self::new(version, codec, 512, &[(CAB, &cab), (RESOURCE, &resource(300))])
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut info = vec![0; 16];
        info.extend((self.blocks.len() as u32).to_be_bytes());
        for block in &self.blocks {
            info.extend([block.size, block.stored.len() as u32].into_iter().flat_map(u32::to_be_bytes));
            info.extend(block.codec.to_be_bytes());
        }
        info.extend((self.files.len() as u32).to_be_bytes());
        for file in &self.files {
            info.extend([file.offset, file.size].into_iter().flat_map(u64::to_be_bytes));
            info.extend(file.flags.to_be_bytes());
            info.extend(file.name.bytes().chain([0]));
        }
        let stored_info = compress(self.flags as u16 & 0x3F, &info);

        let mut out = [
            self.signature.as_bytes(),
            b"\0",
            &self.version.to_be_bytes()[..],
            b"5.x.x\0",
            self.engine.as_bytes(),
            b"\0",
        ]
        .concat();
        let size_at = out.len();
        let words = [0, 0, stored_info.len() as u32, info.len() as u32, self.flags];
        out.extend(words.into_iter().flat_map(u32::to_be_bytes));
        out.extend((self.signature != "UnityFS").then_some(0));
        pad(&mut out, if self.has_padded_header { 16 } else { 1 });
        let (before, after) =
            stored_info.split_at(if self.flags & INFO_AT_END == 0 { stored_info.len() } else { 0 });
        out.extend(before);
        pad(&mut out, if self.flags & PADDED == 0 { 1 } else { 16 });
        self.blocks.iter().for_each(|block| out.extend_from_slice(&block.stored));
        out.extend(after);
        let size = out.len() as u64;
        out[size_at..][..8].copy_from_slice(&size.to_be_bytes());
        out
    }
}

/// A bundle from before Unity 5.3, with two levels.
pub fn web_player(signature: &str, version: u32, files: &[(&str, &[u8])]) -> Vec<u8> {
    let directory_size = 4 + files.iter().map(|(name, _)| name.len() + 9).sum::<usize>();
    let (mut body, mut offset) = ((files.len() as u32).to_be_bytes().to_vec(), directory_size);
    for (name, bytes) in files {
        body.extend(name.bytes().chain([0]));
        body.extend([offset as u32, bytes.len() as u32].into_iter().flat_map(u32::to_be_bytes));
        offset += bytes.len();
    }
    files.iter().for_each(|(_, bytes)| body.extend_from_slice(bytes));
    let size = body.len() as u32;
    if signature == "UnityWeb" {
        body = compress(LZMA, &body);
        body.splice(5..5, u64::from(size).to_le_bytes());
    }

    const HEADER_SIZE: u32 = 96;
    let mut out = [signature.as_bytes(), b"\0", &version.to_be_bytes(), b"3.x.x\x004.5.0f6\0"].concat();
    out.extend(vec![0xCD; if version >= 4 { 20 } else { 0 }]);
    let (stored_size, file_size) = (body.len() as u32, HEADER_SIZE + body.len() as u32);
    let words = [file_size, HEADER_SIZE, 1, 2, 1, 1, stored_size, size, file_size, directory_size as u32];
    out.extend(words[..7 + version.min(3) as usize].iter().flat_map(|word| word.to_be_bytes()));
    out.resize(HEADER_SIZE as usize, 0);
    [out, body].concat()
}

pub fn webgl(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut out = b"UnityWebData1.0\0".to_vec();
    let mut offset = out.len() + 4 + files.iter().map(|(name, _)| name.len() + 12).sum::<usize>();
    out.extend((offset as u32).to_le_bytes());
    for (name, bytes) in files {
        out.extend(
            [offset, bytes.len(), name.len()].into_iter().flat_map(|word| (word as u32).to_le_bytes()),
        );
        out.extend(name.bytes());
        offset += bytes.len();
    }
    files.iter().for_each(|(_, bytes)| out.extend_from_slice(bytes));
    out
}

/// With a header that is longer than the first bytes by which other files are recognised.
pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let header = flate2::GzBuilder::new().filename("A game with a long name.data");
    let header = header.comment("UnityWeb Compressed Content (gzip)");
    let mut writer = header.write(Vec::new(), flate2::Compression::default());
    writer.write_all(bytes).unwrap();
    writer.finish().unwrap()
}

/// At most 64 KiB as one uncompressed meta-block of Brotli (RFC 7932), perhaps behind Unity's comment.
pub fn brotli(bytes: &[u8], with_comment: bool) -> Vec<u8> {
    // From the lowest bit: not the last block, a length of four nibbles, that length, and no compression.
    let block_header = (bytes.len() as u32 - 1) << 3 | 1 << 19;
    // Without the comment, a zero bit before that gives the size of the window.
    let (comment, header): (&[u8], _) = match with_comment {
        true => (b"\x6B\x8D\0UnityWeb Compressed Content (brotli)", block_header),
        false => (b"", block_header << 1),
    };
    let empty_last_block = 0b11;
    [comment, &header.to_le_bytes()[..3], bytes, &[empty_last_block]].concat()
}
