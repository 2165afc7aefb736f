//! The files and folders that a line table names.

use bstr::ByteSlice;
use hashbrown::HashMap;

use crate::error::{Result, ensure};

#[derive(Clone, PartialEq, Eq)]
pub struct File {
    pub folder: usize,
    pub name: Vec<u8>,
    pub md5: Option<u128>,
}

#[derive(Default)]
pub struct FileTable {
    /// By number. Number 0, the main file, exists only from DWARF 5 on.
    pub files: Vec<Option<File>>,
    /// The folder of the compilation, which is number 0, if `.file 0` gave one.
    pub main_folder: Option<Vec<u8>>,
    /// The folders from number 1 on.
    pub folders: Vec<Vec<u8>>,
    folder_numbers: HashMap<Vec<u8>, usize>,
}

impl FileTable {
    #[inline]
    pub fn has(&self, number: usize) -> bool {
        self.files.get(number).is_some_and(Option::is_some)
    }

    fn folder_number(&mut self, folder: &[u8]) -> usize {
        if folder.is_empty() || self.main_folder.as_deref() == Some(folder) {
            return 0;
        }
        *self.folder_numbers.entry_ref(folder).or_insert_with(|| {
            self.folders.push(folder.to_vec());
            self.folders.len()
        })
    }

    /// Gives `number` to the file at `path`, which is relative to `folder` if there is one.
    pub fn assign(&mut self, number: usize, folder: Option<&[u8]>, path: &[u8], md5: Option<u128>) -> Result {
        if number == 0 && self.main_folder.is_none() {
            self.main_folder = folder.map(<[u8]>::to_vec);
        }
        let (folder, name) = match (folder, path.rfind_byte(b'/')) {
            (Some(folder), _) if number > 0 => (folder, path),
            (_, Some(slash @ 1..)) => (&path[..slash], &path[slash + 1..]),
            _ => (&b""[..], path),
        };
        let file = File { folder: self.folder_number(folder), name: name.to_vec(), md5 };
        if self.files.len() <= number {
            self.files.resize(number + 1, None);
        }
        let slot = self.files[number].get_or_insert_with(|| file.clone());
        ensure!(
            slot.name == file.name && (slot.folder == file.folder || slot.folder == 0 || file.folder == 0),
            "file table slot {number} is already occupied by a different file ({} vs {})",
            slot.name.as_bstr(),
            path.as_bstr()
        );
        Ok(())
    }

    /// The path of a file, as far as the table knows it.
    pub fn path(&self, file: &File) -> Vec<u8> {
        match file.folder {
            0 => file.name.clone(),
            number => [&self.folders[number - 1], &b"/"[..], &file.name].concat(),
        }
    }
}
