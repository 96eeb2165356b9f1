//! Builds a SPIR-V module with one function, declaring each type, constant and capability at its
//! first use.

use super::Target;
use omp_ir::{Kernel, Type};
use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Instruction, Operand};
use rspirv::spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel,
    FunctionControl, GlslStd450Op, MemoryModel, Op, StorageClass, Word,
};
use std::collections::HashMap;

pub struct ModuleBuilder {
    /// Holds the module-level declarations. The function's instructions are kept in `locals` and
    /// `code`.
    pub builder: Builder,
    /// The function's variables, which must come before all its code.
    locals: Vec<Instruction>,
    code: Vec<Instruction>,
    /// Every global variable, as the entry point must list them.
    interface: Vec<Word>,
    capabilities: Vec<Capability>,
    types: HashMap<Type, Word>,
    constants: HashMap<(Type, u64), Word>,
    built_ins: HashMap<BuiltIn, Word>,
    records: HashMap<(Word, bool), Word>,
    glsl: Word,
}

impl ModuleBuilder {
    pub fn new() -> Self {
        let mut builder = Builder::new();
        builder.set_version(1, 5);
        builder.memory_model(AddressingModel::PhysicalStorageBuffer64, MemoryModel::Vulkan);
        Self {
            glsl: builder.ext_inst_import("GLSL.std.450"),
            builder,
            locals: Vec::new(),
            code: Vec::new(),
            interface: Vec::new(),
            capabilities: vec![
                Capability::Shader,
                Capability::PhysicalStorageBufferAddresses,
                Capability::VulkanMemoryModel,
            ],
            types: HashMap::new(),
            constants: HashMap::new(),
            built_ins: HashMap::new(),
            records: HashMap::new(),
        }
    }

    pub fn require(&mut self, capability: Capability) {
        if !self.capabilities.contains(&capability) {
            self.capabilities.push(capability);
        }
    }

    pub fn ty(&mut self, ty: Type) -> Word {
        match ty {
            Type::I64 => self.require(Capability::Int64),
            Type::F64 => self.require(Capability::Float64),
            _ => {}
        }
        *self.types.entry(ty).or_insert_with(|| match ty {
            Type::Bool => self.builder.type_bool(),
            Type::I32 => self.builder.type_int(32, 0),
            Type::I64 => self.builder.type_int(64, 0),
            Type::F32 => self.builder.type_float(32, None),
            Type::F64 => self.builder.type_float(64, None),
        })
    }

    pub fn pointer(&mut self, class: StorageClass, pointee: Word) -> Word {
        self.builder.type_pointer(None, class, pointee)
    }

    /// Declares a `Block` struct whose `members` are 8 bytes apart.
    pub fn block(&mut self, members: &[Word]) -> Word {
        let id = self.builder.id();
        self.builder.type_struct_id(Some(id), members.iter().copied());
        self.builder.decorate(id, Decoration::Block, []);
        for member in 0..members.len() as u32 {
            self.builder.member_decorate(id, member, Decoration::Offset, [(8 * member).into()]);
        }
        id
    }

    /// A struct that wraps one `element`. A buffer pointer needs it because `NonWritable` decorates
    /// a struct member.
    pub fn record(&mut self, element: Word, writable: bool) -> Word {
        if let Some(&record) = self.records.get(&(element, writable)) {
            return record;
        }
        let record = self.block(&[element]);
        if !writable {
            self.builder.member_decorate(record, 0, Decoration::NonWritable, []);
        }
        self.records.insert((element, writable), record);
        record
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Word {
        let id = self.ty(ty);
        *self.constants.entry((ty, bits)).or_insert_with(|| match ty {
            Type::Bool if bits == 0 => self.builder.constant_false(id),
            Type::Bool => self.builder.constant_true(id),
            Type::I32 | Type::F32 => self.builder.constant_bit32(id, bits as u32),
            Type::I64 | Type::F64 => self.builder.constant_bit64(id, bits),
        })
    }

    pub fn i32(&mut self, value: u32) -> Word {
        self.constant(Type::I32, value.into())
    }

    pub fn variable(&mut self, class: StorageClass, pointee: Word, first: Option<Word>) -> Word {
        let pointer = self.pointer(class, pointee);
        if class != StorageClass::Function {
            return *self.interface.push_mut(self.builder.variable(pointer, None, class, first));
        }
        let id = self.builder.id();
        let operands = [class.into()].into_iter().chain(first.map(Operand::IdRef)).collect();
        self.locals.push(Instruction::new(Op::Variable, Some(pointer), Some(id), operands));
        id
    }

    /// Reads a built-in of type `ty`.
    pub fn built_in(&mut self, built_in: BuiltIn, ty: Word) -> Word {
        let variable = self.built_ins.get(&built_in).copied().unwrap_or_else(|| {
            let variable = self.variable(StorageClass::Input, ty, None);
            self.builder.decorate(variable, Decoration::BuiltIn, [built_in.into()]);
            self.built_ins.insert(built_in, variable);
            variable
        });
        self.value(Op::Load, ty, ids(&[variable]))
    }

    /// Reads one of a built-in's three dimensions.
    pub fn coordinate(&mut self, built_in: BuiltIn, axis: u32) -> Word {
        let scalar = self.ty(Type::I32);
        let vector = self.builder.type_vector(scalar, 3);
        let all = self.built_in(built_in, vector);
        self.value(Op::CompositeExtract, scalar, vec![Operand::IdRef(all), axis.into()])
    }

    /// Appends an instruction whose result has the SPIR-V type `ty`.
    pub fn value(&mut self, op: Op, ty: Word, operands: Vec<Operand>) -> Word {
        let id = self.builder.id();
        self.code.push(Instruction::new(op, Some(ty), Some(id), operands));
        id
    }

    /// Appends an instruction whose operands are ids, and whose result has an IR type.
    pub fn op(&mut self, op: Op, ty: Type, operands: &[Word]) -> Word {
        let ty = self.ty(ty);
        self.value(op, ty, ids(operands))
    }

    pub fn glsl(&mut self, op: GlslStd450Op, ty: Type, operands: &[Word]) -> Word {
        let ty = self.ty(ty);
        let function = vec![Operand::IdRef(self.glsl), Operand::LiteralExtInstInteger(op as u32)];
        self.value(Op::ExtInst, ty, [function, ids(operands)].concat())
    }

    /// Appends an instruction with no result.
    pub fn effect(&mut self, op: Op, operands: Vec<Operand>) {
        self.code.push(Instruction::new(op, None, None, operands));
    }

    pub fn label(&mut self, label: Word) {
        self.code.push(Instruction::new(Op::Label, None, Some(label), Vec::new()));
    }

    /// Ends the function, and makes it the entry point.
    pub fn finish(mut self, kernel: &Kernel, target: &Target) -> Vec<u32> {
        self.effect(Op::Return, Vec::new());
        let [function, entry] = [(); 2].map(|()| self.builder.id());
        let interface = &self.interface;
        self.builder.entry_point(ExecutionModel::GLCompute, function, &kernel.name, interface);
        self.builder.execution_mode(function, ExecutionMode::LocalSize, [kernel.team_size, 1, 1]);
        self.request_float_controls(function, target);
        let has = |capability| self.capabilities.contains(&capability);
        if has(Capability::AtomicFloat32AddEXT) || has(Capability::AtomicFloat64AddEXT) {
            self.builder.extension("SPV_EXT_shader_atomic_float_add");
        }
        if target.reconverges && has(Capability::GroupNonUniform) {
            self.builder.extension("SPV_KHR_subgroup_uniform_control_flow");
            self.builder.execution_mode(function, ExecutionMode::SubgroupUniformControlFlowKHR, []);
        }
        for capability in self.capabilities {
            self.builder.capability(capability);
        }
        let void = self.builder.type_void();
        let signature = self.builder.type_function(void, []);
        let operands = vec![FunctionControl::NONE.into(), Operand::IdRef(signature)];
        let opening = [
            Instruction::new(Op::Function, Some(void), Some(function), operands),
            Instruction::new(Op::Label, None, Some(entry), Vec::new()),
        ];
        let closing = [Instruction::new(Op::FunctionEnd, None, None, Vec::new())];

        let mut words = self.builder.module().assemble();
        for instruction in opening.iter().chain(&self.locals).chain(&self.code).chain(&closing) {
            instruction.assemble_into(&mut words);
        }
        words
    }

    fn request_float_controls(&mut self, function: Word, target: &Target) {
        for ((ty, width), has) in [(Type::F32, 32), (Type::F64, 64)].into_iter().zip(target.floats)
        {
            for (capability, mode) in has.modes() {
                if self.types.contains_key(&ty) {
                    self.require(capability);
                    self.builder.execution_mode(function, mode, [width]);
                }
            }
        }
    }
}

pub fn ids(words: &[Word]) -> Vec<Operand> {
    words.iter().copied().map(Operand::IdRef).collect()
}
