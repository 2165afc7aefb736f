//! Calls a macro: gives its parameters their values, and reads its body with those put in.

use bstr::ByteSlice;

use super::PADDING;
use super::arguments::{Arguments, Values};
use super::definition::{Macro, Parameter};
use crate::error::{Result, bail, ensure, error};
use crate::read::Reader;
use crate::syntax::Cursor;

impl Reader<'_, '_> {
    #[inline(never)]
    pub(in crate::read) fn call_macro(&mut self, definition: &Macro, cursor: &mut Cursor) -> Result {
        let (mut arguments, mut values) =
            (self.macros.arguments(cursor), std::mem::take(&mut self.macros.spare_values));
        values.clear();
        self.bind(definition, &mut arguments, &mut values)?;
        let template = definition.template(self.macros.is_alternate);
        self.spend(1, template.size(&values))?;
        arguments.text.extend_from_slice(&PADDING);
        let mut text = self.macros.buffer();
        self.macros.counters.iteration = definition.call_count.replace(definition.call_count.get() + 1);
        template.expand(&arguments.text, &values, &mut self.macros.counters, &mut text);
        self.macros.recycle(arguments.text);
        self.macros.spare_values = values;
        self.macros.counters.calls += 1;

        let lines = 0..text.len();
        text.extend_from_slice(&PADDING);
        let site = self.unit.report.enter_macro(definition.site, self.unit.site);
        let result = self.expanding(|reader| {
            reader.read_body(site, &text, lines);
            Ok(())
        });
        self.macros.recycle(text);
        result
    }

    #[inline(always)]
    fn bind(&mut self, definition: &Macro, arguments: &mut Arguments, values: &mut Values) -> Result {
        let Macro { name: owner, parameters, .. } = definition;
        while !arguments.is_empty() && !arguments.at_keyword() {
            let parameter =
                parameters.get(values.len()).ok_or_else(|| error!("too many positional arguments"))?;
            values.push(if parameter.takes_rest {
                arguments.remainder()
            } else {
                arguments.value(self.unit)?
            });
            arguments.eat(b',');
        }
        if values.len() < parameters.len() {
            values.resize(parameters.len(), 0..0);
        }
        if !arguments.is_empty() {
            self.bind_keywords(definition, arguments, values)?;
        }
        for (value, Parameter { name, default, is_required, .. }) in values.iter_mut().zip(parameters) {
            if value.start == value.end {
                ensure!(!is_required, "Missing value for required parameter `{name}' of macro `{owner}'");
                *value = arguments.text.len()..arguments.text.len() + default.len();
                arguments.text.extend_from_slice(default);
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn bind_keywords(
        &mut self,
        definition: &Macro,
        arguments: &mut Arguments,
        values: &mut Values,
    ) -> Result {
        let Macro { name: owner, parameters, .. } = definition;
        while !arguments.is_empty() {
            let Some(keyword) = arguments.keyword() else {
                bail!("can't mix positional and keyword arguments")
            };
            let Some(index) = parameters.iter().position(|parameter| parameter.name == keyword) else {
                bail!("Parameter named `{}' does not exist for macro `{owner}'", keyword.as_bstr());
            };
            values[index] = arguments.value(self.unit)?;
            arguments.eat(b',');
        }
        Ok(())
    }
}
