//! Variables and pointers: in registers where every index is known, else in memory.

use std::rc::Rc;
use std::sync::Arc;

use super::{Lowering, Words};
use crate::ir::{
    Access, Comparison, Exit, Op, Opcode, Order, Reg, Scalar, ScalarKind, Shape, Space, Value, Word,
};
use crate::wgsl::layout::{Layout, Parts, round_up};
use crate::wgsl::source::{Checked, refuse};

/// A larger variable lies in memory, where a loop can clear it.
const MAX_REGISTER_SCALARS: u32 = 64;
/// Function and private variables of one invocation. WGSL promises 8 KiB of each.
const MAX_FRAME_BYTES: u32 = 64 << 10;

#[derive(Clone)]
pub struct Pointer {
    pub layout: Rc<Layout>,
    pub storage: Storage,
}

#[derive(Clone)]
pub enum Storage {
    Registers(Rc<[Reg]>),
    Memory(Memory),
}

#[derive(Clone, Copy)]
pub struct Memory {
    pub address: Value,
    /// The known part of the address, which is left for the access to add.
    pub offset: u32,
    /// The length of the array that ends the buffer.
    pub tail_length: Option<Word>,
    pub constant: bool,
}

impl Memory {
    pub fn at(address: Value) -> Self {
        Self { address, offset: 0, tail_length: None, constant: false }
    }

    fn access(&self, request: &Request) -> Access {
        Access {
            piece_bytes: request.piece_bytes as u8,
            align: (request.piece_bytes * request.pieces) as u8,
            offset: (self.offset + request.offset) as i32,
            order: request.order,
            constant: self.constant,
            signed: false,
        }
    }
}

/// Scalars that are moved together.
struct Request {
    offset: u32,
    piece_bytes: u32,
    pieces: u32,
    order: Order,
}

/// A `vec2` or a `vec4` is one request. A `vec3` is two, as on NVIDIA's hardware.
fn list_requests(layout: &Layout, offset: u32, requests: &mut Vec<Request>) {
    match &layout.parts {
        Parts::Scalar { is_atomic } => {
            let order = if *is_atomic { Order::Atomic } else { Order::Plain };
            requests.push(Request { offset, piece_bytes: layout.bytes, pieces: 1, order });
        }
        Parts::Vector { component } => {
            let (piece_bytes, pieces) = (component.bytes, layout.scalars & !1);
            requests.push(Request { offset, piece_bytes, pieces, order: Order::Plain });
            if pieces < layout.scalars {
                list_requests(component, offset + pieces * piece_bytes, requests);
            }
        }
        Parts::Array { .. } | Parts::Struct(_) => {
            for part in (0..).map_while(|index| layout.part(index)) {
                list_requests(&part.layout, offset + part.offset, requests);
            }
        }
    }
}

impl Lowering<'_> {
    /// A function or private variable, set to its initial value or else to zero.
    pub fn declare(
        &mut self,
        key: *const (),
        name: &Option<String>,
        layout: Rc<Layout>,
        is_indexed: bool,
        initial: Option<Words>,
    ) -> Checked<Pointer> {
        let storage = if is_indexed || layout.scalars > MAX_REGISTER_SCALARS {
            Storage::Memory(Memory::at(self.frame_address(
                key,
                name.clone(),
                layout.shape.clone(),
                layout.bytes,
            )?))
        } else {
            Storage::Registers((0..layout.scalars).map(|_| self.builder.register()).collect())
        };
        let pointer = Pointer { layout, storage };
        match initial {
            Some(words) => self.store(&pointer, &words)?,
            None => self.clear(&pointer)?,
        }
        Ok(pointer)
    }

    fn frame_address(
        &mut self,
        key: *const (),
        name: Option<String>,
        shape: Arc<Shape>,
        bytes: u32,
    ) -> Checked<Value> {
        if !self.frame_memory.contains_key(&key) {
            self.frame_bytes = self.frame_bytes.saturating_add(round_up(bytes, 16));
            if self.frame_bytes > MAX_FRAME_BYTES {
                let message = format!(
                    "The function and private variables of one invocation take more than {MAX_FRAME_BYTES} bytes. \
                     Keep large arrays in a storage buffer."
                );
                return refuse(self.span, message);
            }
            self.frame_memory.insert(key, self.builder.local(name, Some(shape), bytes));
        }
        Ok(self.builder.emit_wide(Op::AddressOfLocal(self.frame_memory[&key]), &[]))
    }

    pub fn clear(&mut self, pointer: &Pointer) -> Checked<()> {
        let layout = &pointer.layout;
        if layout.scalars <= MAX_REGISTER_SCALARS {
            return self.store(pointer, &vec![Word::ZERO; layout.scalars as usize]);
        }
        let Some((_, Some(length), _)) = layout.elements() else {
            let members = (0..).map_while(|index| layout.part(index)).count() as u32;
            return (0..members)
                .try_for_each(|index| self.member(pointer, index).and_then(|part| self.clear(&part)));
        };
        let (index, body, done) =
            (self.builder.register(), self.builder.new_block(), self.builder.new_block());
        self.builder.assign(index, Word::ZERO);
        self.builder.end_block(Exit::Jump(body), body);
        let element = self.element(pointer, index.into(), false)?;
        self.clear(&element)?;
        let next = self.integer(Opcode::Add, [index.into(), 1.into()]);
        self.builder.assign(index, next);
        let condition = self.integer(Opcode::Compare(Comparison::LESS), [next, length.into()]);
        self.builder.end_block(Exit::Branch { condition, then: body, otherwise: done, counted: false }, done);
        Ok(())
    }

    /// A member, or an element at a known index.
    pub fn member(&mut self, pointer: &Pointer, index: u32) -> Checked<Pointer> {
        let Some(part) = pointer.layout.part(index) else {
            return self.element(pointer, index.into(), false);
        };
        let storage = match &pointer.storage {
            Storage::Registers(registers) => Storage::Registers(
                registers[part.first_scalar as usize..][..part.layout.scalars as usize].into(),
            ),
            Storage::Memory(memory) => {
                Storage::Memory(Memory { offset: memory.offset + part.offset, ..*memory })
            }
        };
        Ok(Pointer { layout: part.layout, storage })
    }

    pub fn element(&mut self, pointer: &Pointer, index: Word, signed: bool) -> Checked<Pointer> {
        let (Storage::Memory(memory), Some((stride, length, element))) =
            (&pointer.storage, pointer.layout.elements())
        else {
            return self.unsupported();
        };
        let Some(length) = length.map(Word::Const).or(memory.tail_length) else { return self.unsupported() };
        let operands = [memory.address.lo, memory.address.hi, index, length];
        let address = self.builder.emit_wide(Op::Element { stride, signed }, &operands);
        Ok(Pointer { layout: element.clone(), storage: Storage::Memory(Memory { address, ..*memory }) })
    }

    fn requests(&mut self, layout: &Layout) -> Checked<Vec<Request>> {
        self.spend(layout.scalars)?;
        let mut requests = Vec::new();
        list_requests(layout, 0, &mut requests);
        Ok(requests)
    }

    pub fn load(&mut self, pointer: &Pointer) -> Checked<Vec<Word>> {
        let memory = match &pointer.storage {
            Storage::Memory(memory) => memory,
            Storage::Registers(registers) => {
                return Ok(registers
                    .iter()
                    .map(|&each| self.builder.emit_word(Op::Move, &[each.into()]))
                    .collect());
            }
        };
        let mut words = Vec::new();
        for request in self.requests(&pointer.layout)? {
            let address = [memory.address.lo, memory.address.hi];
            for piece in
                self.builder.emit(Op::Load(memory.access(&request)), request.pieces as usize, &address)
            {
                words.push(if request.piece_bytes == 2 { self.unpack_half(piece) } else { piece });
            }
        }
        Ok(words)
    }

    pub fn store(&mut self, pointer: &Pointer, words: &[Word]) -> Checked<()> {
        let memory = match &pointer.storage {
            Storage::Memory(memory) => memory,
            Storage::Registers(registers) => {
                registers
                    .iter()
                    .zip(words)
                    .for_each(|(&register, &word)| self.builder.assign(register, word));
                return self.spend(words.len());
            }
        };
        let mut words = words.iter();
        for request in self.requests(&pointer.layout)? {
            let mut operands = vec![memory.address.lo, memory.address.hi];
            for &word in words.by_ref().take(request.pieces as usize) {
                operands.push(if request.piece_bytes == 2 { self.pack_half(word) } else { word });
            }
            self.builder.push(Op::Store(memory.access(&request)), &[], &operands);
        }
        Ok(())
    }

    /// An element of a value, whose words are laid out in memory for the purpose.
    pub fn index_value(&mut self, table: Table, index: Word, signed: bool) -> Checked<Vec<Word>> {
        let (bytes, length) = (4 * table.words.len() as u32, table.length);
        let stride = bytes / length;
        let element = Arc::new(Shape::Scalar(Scalar { kind: ScalarKind::Unsigned, bytes: stride }));
        let shape = Arc::new(Shape::Array { element, stride, length: Some(length) });
        let at = |offset: u32, constant| Access { offset: offset as i32, constant, ..Access::WORDS };
        let bits = |word: &Word| match word {
            Word::Const(bits) => Some(bits.to_le_bytes()),
            Word::Reg(_) => None,
        };
        self.spend(table.words.len() / 16)?;
        let known: Option<Vec<[u8; 4]>> = table.words.iter().map(bits).collect();
        let constant = known.is_some();
        let base = if let Some(known) = known {
            let key = (table.words, stride);
            let id = self.program.tables.get(&key).copied().unwrap_or_else(|| {
                let id = self.add_variable(table.name, Space::Constant, bytes, shape);
                self.program.variables[id.0 as usize].initial = known.concat();
                self.program.tables.insert(key, id);
                id
            });
            self.builder.emit_wide(Op::AddressOf(id), &[])
        } else {
            self.spend(table.words.len())?;
            let base = self.frame_address(table.key, Some(table.name), shape, bytes)?;
            for (offset, &word) in (0..).step_by(4).zip(table.words.iter()) {
                self.builder.push(Op::Store(at(offset, false)), &[], &[base.lo, base.hi, word]);
            }
            base
        };
        let address =
            self.builder.emit(Op::Element { stride, signed }, 2, &[base.lo, base.hi, index, length.into()]);
        Ok((0..stride)
            .step_by(4)
            .map(|offset| self.builder.emit_word(Op::Load(at(offset, constant)), &address))
            .collect())
    }
}

/// A value that is indexed by a number that is not known until it runs.
pub struct Table {
    pub key: *const (),
    pub name: String,
    pub words: Words,
    pub length: u32,
}
