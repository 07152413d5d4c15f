/* The C interface of the LLVM that PoCL has loaded, so that opvet needs none of its own. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Any of its objects: a value, a type, a block, a module. */
typedef struct llvm_object *ir;

enum { LLVM_INTERNAL_LINKAGE = 8, LLVM_FUNCTION_INDEX = -1 };

// clang-format off
#define LLVM_FUNCTIONS(EACH) \
    EACH(ir, ContextCreate, void) EACH(void, ContextDispose, ir) \
    EACH(int, CreateMemoryBufferWithContentsOfFile, const char *, ir *, char **) \
    EACH(void, DisposeMessage, char *) \
    EACH(const char *, GetBufferStart, ir) EACH(size_t, GetBufferSize, ir) \
    EACH(void, DisposeMemoryBuffer, ir) EACH(int, ParseBitcodeInContext2, ir, ir, ir *) \
    EACH(ir, WriteBitcodeToMemoryBuffer, ir) EACH(int, StripModuleDebugInfo, ir) \
    EACH(void, SetSourceFileName, ir, const char *, size_t) \
    EACH(ir, CreatePassBuilderOptions, void) EACH(void, DisposePassBuilderOptions, ir) \
    EACH(ir, RunPasses, ir, const char *, ir, ir) EACH(void, ConsumeError, ir) \
    EACH(ir, GetNamedFunction, ir, const char *) EACH(ir, GetFirstFunction, ir) \
    EACH(ir, GetNextFunction, ir) EACH(int, IsDeclaration, ir) EACH(void, SetLinkage, ir, int) \
    EACH(unsigned, GetEnumAttributeKindForName, const char *, size_t) \
    EACH(ir, CreateEnumAttribute, ir, unsigned, unsigned long) \
    EACH(void, AddAttributeAtIndex, ir, unsigned, ir) \
    EACH(void, AddCallSiteAttribute, ir, unsigned, ir) \
    EACH(void, RemoveEnumAttributeAtIndex, ir, unsigned, unsigned) \
    EACH(unsigned, CountParams, ir) EACH(ir, GetParam, ir, unsigned) \
    EACH(ir, GetFirstBasicBlock, ir) EACH(ir, GetNextBasicBlock, ir) \
    EACH(ir, GetFirstInstruction, ir) EACH(ir, GetNextInstruction, ir) \
    EACH(int, GetNumOperands, ir) EACH(ir, GetOperand, ir, unsigned) EACH(ir, GetCalledValue, ir) \
    EACH(ir, GetFirstUse, ir) EACH(ir, GetNextUse, ir) EACH(ir, GetUser, ir) \
    EACH(const char *, GetValueName2, ir, size_t *) EACH(int, GetVolatile, ir) \
    EACH(unsigned, GetDebugLocLine, ir) EACH(const char *, GetDebugLocFilename, ir, unsigned *) \
    EACH(ir, TypeOf, ir) EACH(ir, GlobalGetValueType, ir) EACH(ir, GetModuleDataLayout, ir) \
    EACH(unsigned long long, StoreSizeOfType, ir, ir) \
    EACH(unsigned long long, ConstIntGetZExtValue, ir) \
    EACH(ir, Int64TypeInContext, ir) EACH(ir, VoidTypeInContext, ir) \
    EACH(ir, FunctionType, ir, ir *, unsigned, int) EACH(ir, PointerType, ir, unsigned) \
    EACH(ir, ConstInt, ir, unsigned long long, int) \
    EACH(ir, CreateBuilderInContext, ir) EACH(void, DisposeBuilder, ir) \
    EACH(ir, AppendBasicBlockInContext, ir, ir, const char *) \
    EACH(void, PositionBuilderBefore, ir, ir) EACH(void, PositionBuilderAtEnd, ir, ir) \
    EACH(ir, BuildCall2, ir, ir, ir, ir *, unsigned, const char *) EACH(ir, BuildRetVoid, ir) \
    EACH(ir, BuildPtrToInt, ir, ir, ir, const char *) \
    EACH(ir, BuildIntToPtr, ir, ir, ir, const char *) \
    EACH(ir, BuildZExtOrBitCast, ir, ir, ir, const char *) \
    EACH(ir, BuildAdd, ir, ir, ir, const char *) EACH(ir, BuildMul, ir, ir, ir, const char *) \
    EACH(ir, IsALoadInst, ir) EACH(ir, IsAStoreInst, ir) EACH(ir, IsACallInst, ir) \
    EACH(ir, IsAAtomicRMWInst, ir) EACH(ir, IsAAtomicCmpXchgInst, ir) EACH(ir, IsACmpInst, ir) \
    EACH(ir, IsAGetElementPtrInst, ir) EACH(ir, IsACastInst, ir) EACH(ir, IsAPHINode, ir) \
    EACH(ir, IsASelectInst, ir) EACH(ir, IsAExtractElementInst, ir) \
    EACH(ir, IsAInsertElementInst, ir) EACH(ir, IsAShuffleVectorInst, ir) \
    EACH(ir, IsAConstant, ir) EACH(ir, IsAConstantInt, ir) EACH(ir, IsAConstantExpr, ir) \
    EACH(ir, IsAGlobalVariable, ir) EACH(ir, IsABranchInst, ir) EACH(ir, IsAReturnInst, ir) \
    EACH(ir, IsAAllocaInst, ir) EACH(ir, GetAllocatedType, ir) \
    EACH(unsigned long long, ABISizeOfType, ir, ir) EACH(unsigned, CountBasicBlocks, ir) \
    EACH(void, GetBasicBlocks, ir, ir *) EACH(ir, GetBasicBlockTerminator, ir) \
    EACH(unsigned, GetNumSuccessors, ir) EACH(ir, GetSuccessor, ir, unsigned) \
    EACH(ir, GetCondition, ir) EACH(ir, BuildSelect, ir, ir, ir, ir, const char *)
// clang-format on

/* LLVMTypeOf is `TypeOf`. */
typedef struct llvm {
#define DECLARE(result, name, ...) result (*(name))(__VA_ARGS__);
    LLVM_FUNCTIONS(DECLARE)
#undef DECLARE

    /* PoCL's own: the file in its cache that holds a cl_program's IR. */
    void (*find_bitcode)(char *path, void *program, unsigned device);
} llvm;

/* False if PoCL is not loaded, or its LLVM is hidden or older than 13. */
bool llvm_find(llvm *found);
