//! The build id: a hash of the hashes of the file's batches, taken while the id itself is still zero.

use std::io;

use md5::Md5;
use rcc_elf::NOTE_HEADER_SIZE;
use sha1::{Digest, Sha1};
use twox_hash::XxHash3_128;

use super::Writer;
use crate::options::BuildId;
use crate::synthetic::Synthetic;

pub fn digest(style: &BuildId, offset: u64, bytes: &[u8]) -> Vec<u8> {
    let hash = match style {
        BuildId::Fast | BuildId::Xxhash => XxHash3_128::oneshot(bytes).to_le_bytes().to_vec(),
        BuildId::Md5 => Md5::digest(bytes).to_vec(),
        BuildId::Sha1 => Sha1::digest(bytes).to_vec(),
        BuildId::Random | BuildId::Given(_) => Vec::new(),
    };
    [&offset.to_le_bytes()[..], &hash].concat()
}

pub fn finish(style: &BuildId, digests: impl Iterator<Item = Vec<u8>>) -> io::Result<Vec<u8>> {
    let all: Vec<u8> = digests.flatten().collect();
    Ok(match style {
        BuildId::Fast | BuildId::Sha1 => Sha1::digest(all).to_vec(),
        BuildId::Md5 => Md5::digest(all).to_vec(),
        BuildId::Xxhash => XxHash3_128::oneshot(&all).to_le_bytes().to_vec(),
        BuildId::Given(id) => id.clone(),
        BuildId::Random => {
            let mut id = vec![0; 16];
            getrandom::fill(&mut id).map_err(|cause| io::Error::other(cause.to_string()))?;
            id
        }
    })
}

impl Writer<'_> {
    /// Where the id is in the file, if the script has kept it.
    pub(super) fn build_id_offset(&self, parts: &[super::Part]) -> Option<u64> {
        let id = Some(Synthetic::BuildId.id()).filter(|&id| self.placed.size(id) != 0)?;
        parts.iter().find_map(|part| match part.content {
            super::Content::Members { members, address, .. } if members.contains(&id) => {
                Some(part.offset + (self.placed.address(id) - address) + NOTE_HEADER_SIZE)
            }
            _ => None,
        })
    }
}
