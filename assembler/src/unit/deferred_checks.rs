//! Checks of values that are known only once symbols have their addresses.

use super::{Site, Unit};
use crate::error::error;
use crate::expr::Expr;

#[derive(Clone, Copy)]
pub enum Check {
    /// `.errif`
    ErrorIfTrue,
    /// `.warnif`
    WarningIfTrue,
    /// The value is from 0 to below `limit`.
    OneByteLeb128 { limit: i64 },
}

pub struct DeferredCheck {
    value: Expr,
    check: Check,
    site: Site,
}

impl Unit<'_> {
    pub fn defer_check(&mut self, value: Expr, check: Check) {
        self.count_record::<DeferredCheck>();
        self.deferred_checks.push(DeferredCheck { value, check, site: self.site });
    }

    pub fn run_deferred_checks(&mut self) {
        for DeferredCheck { value, check, site } in std::mem::take(&mut self.deferred_checks) {
            let constant = self.simplify(value).ok().and_then(Expr::as_constant);
            match (check, constant) {
                (Check::OneByteLeb128 { limit }, Some(number)) if (0..limit).contains(&number) => {}
                (Check::OneByteLeb128 { limit }, _) => self.report.error(
                    site,
                    error!(
                        "a LEB128 operand of .cfi_escape that depends on later labels must be from 0 to {}",
                        limit - 1
                    ),
                ),
                (_, None) => self.report.warning(site, error!("expression does not evaluate to a constant")),
                (_, Some(0)) => {}
                (Check::ErrorIfTrue, _) => {
                    self.report.error(site, error!(".errif expression evaluates to true"))
                }
                (Check::WarningIfTrue, _) => {
                    self.report.warning(site, error!(".warnif expression evaluates to true"))
                }
            }
        }
    }
}
