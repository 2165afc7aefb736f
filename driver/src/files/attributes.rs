//! Gives the new version of a file that is edited in place the owner, permissions and extended attributes of the old.

use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

use rustix::fs::{XattrFlags, fgetxattr, flistxattr, fremovexattr, fsetxattr};
use rustix::io::Errno;

/// Linux's limit for a list of names, and for one value.
const MAX_XATTR_SIZE: usize = 64 << 10;

const ACCESS_ACL: &[u8] = b"system.posix_acl_access";

/// The kernel computes these from the contents.
const CONTENT_HASHES: [&[u8]; 2] = [b"security.ima", b"security.evm"];

pub fn copy_attributes(old: &File, new: &File) -> io::Result<()> {
    let metadata = old.metadata()?;
    // This comes first, because it clears the set-user-ID bit and capabilities.
    fchown(new, Some(metadata.uid()), Some(metadata.gid()))?;

    // The new file may have inherited an ACL from its directory.
    match fremovexattr(new, ACCESS_ACL) {
        Ok(()) | Err(Errno::NODATA | Errno::OPNOTSUPP) => {}
        Err(error) => return Err(error.into()),
    }
    let mut names = vec![0; MAX_XATTR_SIZE];
    let names_size = match flistxattr(old, &mut names[..]) {
        Err(Errno::OPNOTSUPP) => 0,
        size => size?,
    };
    let mut value = vec![0; MAX_XATTR_SIZE];
    for name in names[..names_size].split(|&byte| byte == 0) {
        if !name.is_empty() && !CONTENT_HASHES.contains(&name) {
            let value_size = fgetxattr(old, name, &mut value[..])?;
            fsetxattr(new, name, &value[..value_size], XattrFlags::empty())?;
        }
    }
    new.set_permissions(Permissions::from_mode(metadata.mode() & 0o7777))
}
