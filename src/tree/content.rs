//! What each file holds, and its true size.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::{Report, Tree, TreeNode};
use crate::assets::{Asset, Bytes, Error, ErrorKind, View, clamp};
use crate::base::cache::CacheKey;

/// A file cannot be read. The log says why.
#[derive(Debug, PartialEq, Eq)]
pub struct Unreadable;

/// A remembered size is one of these, or else the size plus one.
const UNKNOWN: u32 = 0;
const FAILED: u32 = u32::MAX;

impl Tree {
    /// In Unix seconds.
    pub fn modified(&self, node: TreeNode) -> i64 {
        if let TreeNode::File(_, index) = node { self.asset(index).modified() } else { self.modified }
    }

    /// The true size, which for a rendering means making it once. A file that cannot be read never has size
    /// 0, because the kernel would serve it as empty without asking.
    pub fn size(&self, node: TreeNode) -> u64 {
        match node {
            TreeNode::File(view, index) => {
                let asset = self.asset(index);
                self.file_size(asset, view).unwrap_or(asset.size().max(1))
            }
            TreeNode::Link(..) => self.link_target(node).map_or(0, |target| target.len() as u64),
            TreeNode::Page(_) | TreeNode::Report(_) => {
                self.generated(node).map_or(1, |bytes| bytes.len() as u64)
            }
            _ => 0,
        }
    }

    fn file_size(&self, asset: Asset<'_>, view: View) -> Result<u64, Unreadable> {
        let memo = match view {
            View::Raw => return Ok(asset.stored_size()),
            View::Data if asset.size() > 0 => return Ok(asset.size()),
            _ => self.memo(asset, view),
        };
        if memo.load(Relaxed) == UNKNOWN {
            let whole = asset.whole(view).inspect_err(|error| self.log(error)).ok();
            let misfit =
                whole.as_ref().and_then(|whole| whole.misfit.as_ref()).inspect(|error| self.log(error));
            let served = whole.as_ref().filter(|_| !(self.options.strict && misfit.is_some()));
            // The first answer stands: the kernel has it, and would cut a later success down to it.
            let known = served.map_or(FAILED, |whole| whole.size() as u32 + 1);
            let _ = memo.compare_exchange(UNKNOWN, known, Relaxed, Relaxed);
        }
        match memo.load(Relaxed) {
            FAILED => Err(Unreadable),
            known => Ok(u64::from(known) - 1),
        }
    }

    fn memo(&self, asset: Asset<'_>, view: View) -> &AtomicU32 {
        &self.sizes[asset.index()][view as usize]
    }

    /// `len` bytes at `offset` of a file, or as many as there are.
    pub fn read(&self, node: TreeNode, offset: u64, len: u64) -> Result<Bytes<'_>, Unreadable> {
        let bytes = match node {
            TreeNode::File(view, index) => {
                let asset = self.asset(index);
                self.file_size(asset, view)?;
                asset.read_at(view, offset, len)
            }
            _ => self.generated(node).map(|bytes| {
                let range = clamp(offset, len, bytes.len() as u64);
                Bytes::Direct(bytes[range.start as usize..range.end as usize].to_vec().into())
            }),
        };
        bytes.map_err(|error| {
            self.log(&error);
            Unreadable
        })
    }

    fn generated(&self, node: TreeNode) -> Result<Arc<Vec<u8>>, Error> {
        let cache = self.assets.cache();
        match node {
            TreeNode::Page(page) => cache.get_or_make(CacheKey("page", page.into()), || {
                Ok(self.assets.catalog().page(&self.pages()[page as usize]).into_bytes())
            }),
            TreeNode::Report(Report::Index) => cache.get_or_make(CacheKey("index", 0), || self.index_tsv()),
            TreeNode::Report(Report::Errors) => {
                Ok(self.errors.get_or_init(|| self.errors_tsv().into()).clone())
            }
            TreeNode::Report(Report::Status) => Ok(self.status_json().into()),
            _ => Ok(Arc::default()),
        }
    }

    /// Logs each error once, and a changed source once for all its entries.
    pub(super) fn log(&self, error: &Error) {
        let message = match error.kind() {
            ErrorKind::Changed => format!("{}: {}; unmount and mount again", error.file(), error.cause()),
            _ => error.to_string(),
        };
        if self.logged.lock().insert(message.clone()) {
            tracing::error!("{message}");
        }
    }
}
