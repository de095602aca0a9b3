//! Texture fetches, and surfaces, whose loads and stores are ordinary ones at an address that is looked up.

use super::memory::{Address, pieces};
use super::{Lowered, Lowering, Modifiers, known};
use crate::ir::{Boundary, Op, Order, TextureOp, Type, Value, Word};
use crate::ptx::syntax::Operand;

impl<'a> Lowering<'a> {
    pub(super) fn texture(
        &mut self,
        name: &str,
        modifiers: &mut Modifiers,
        operands: &[Operand<'a>],
    ) -> Lowered {
        let shapes = [
            ("1d", (1, false)),
            ("2d", (2, false)),
            ("3d", (3, false)),
            ("a1d", (1, true)),
            ("a2d", (2, true)),
        ];
        let (axes, is_layered) = known(modifiers.take_one_of(&shapes))?;
        // There are no mipmaps, so a level of detail changes nothing.
        let details = modifiers.take_one_of(&[("base", 0), ("level", 1), ("grad", 2)]).unwrap_or(0);
        let [first, second] = known(operands.first_chunk().filter(|_| operands.len() == 2 + details))?;
        let (place, values) =
            if name == "sust" { (first, second.members()) } else { (second, first.members()) };
        let ty = modifiers.take_type()?;
        modifiers.ignore(&["v2", "v4"]);

        if let "tex" | "tld4" = name {
            let coordinate = modifiers.take_type()?;
            let gathered = modifiers.take_one_of(&[("r", 0), ("g", 1), ("b", 2), ("a", 3)]);
            known((values.len() == 4 && ty.bits() == 32).then_some(()))?;
            let operands = self.texture_operands(place, axes, is_layered, coordinate)?;
            let fetch = TextureOp::Fetch { axes, is_layered, is_indexed: coordinate != Type::F32, gathered };
            let words = self.ir.emit(Op::Texture(fetch), 4, &operands);
            return values.iter().zip(words).try_for_each(|(value, word)| self.write_word(value, word));
        }

        known(modifiers.take("b").then_some(()))?;
        modifiers.ignore(&["ca", "cg", "cs", "cv", "wb", "wt"]);
        let boundaries = [("trap", Boundary::Trap), ("clamp", Boundary::Clamp), ("zero", Boundary::Zero)];
        let boundary = modifiers.take_one_of(&boundaries).unwrap_or(Boundary::Trap);
        let (piece, count) = known(pieces(ty, values.len()))?;
        let operands = self.texture_operands(place, axes, is_layered, Type::S32)?;
        let locate = TextureOp::Locate { bytes: piece.bytes() * count as u32, boundary };
        let found = self.ir.emit(Op::Texture(locate), 3, &operands);
        let address = Address { base: Value { lo: found[0], hi: found[1] }, offset: 0, is_constant: false };
        let mut lowered = Ok(());
        if name == "sust" {
            self.only_if(found[2], |this| lowered = this.store_values(&address, values, ty));
            return lowered;
        }
        values.iter().try_for_each(|value| self.write(value, Value::ZERO, ty))?;
        self.only_if(found[2], |this| {
            let words = this.load_pieces(&address, piece, count, Order::Plain);
            let mut pairs = values.iter().zip(words.chunks(count / values.len()));
            lowered = pairs.try_for_each(|(value, words)| {
                this.write(value, Value { lo: words[0], hi: words[words.len() - 1] }, ty)
            });
        });
        lowered
    }

    fn store_values(&mut self, address: &Address, values: &[Operand<'a>], ty: Type) -> Lowered {
        let ((piece, count), mut words) = (known(pieces(ty, values.len()))?, Vec::new());
        for value in values {
            let Value { lo, hi } = self.read(value, ty)?;
            words.extend([lo, hi].into_iter().take(count / values.len()));
        }
        self.store_pieces(address, piece, &words, Order::Plain);
        Ok(())
    }

    /// From `[handle, {layer, x, y}]` and the like to `handle.lo handle.hi x y z`, where z is also the layer.
    fn texture_operands(
        &mut self,
        place: &Operand<'a>,
        axes: u8,
        is_layered: bool,
        ty: Type,
    ) -> Lowered<[Word; 5]> {
        let Operand::Address(parts) = place else { return known(None) };
        let [handle, coordinates] = &parts[..] else { return known(None) };
        let (handle, mut coordinates) = (self.read(handle, Type::U64)?, coordinates.members().iter());
        let mut words = [handle.lo, handle.hi, Word::ZERO, Word::ZERO, Word::ZERO];
        if is_layered {
            words[4] = self.word(known(coordinates.next())?)?;
        }
        for word in &mut words[2..][..axes.into()] {
            *word = self.read(known(coordinates.next())?, ty)?.lo;
        }
        Ok(words)
    }
}
