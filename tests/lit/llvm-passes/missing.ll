; RUN: not optpy -gvn %s 2>&1 | FileCheck %s --check-prefix=GVN
; RUN: not optpy -passes='function(gvn)' %s 2>&1 | FileCheck %s --check-prefix=GVN
; GVN: 'gvn' is a pass of opt's that llvmlite lacks; the nearest that we have is 'newgvn'{{.*}}-llvm-opt=PROGRAM

; RUN: not optpy -passes='early-cse<memssa>' %s 2>&1 | FileCheck %s --check-prefix=CSE
; CSE: 'early-cse<memssa>' is a pass of opt's that llvmlite lacks; the nearest that we have is 'newgvn'

; RUN: not optpy -passes='loop-mssa(licm)' %s 2>&1 | FileCheck %s --check-prefix=O2
; RUN: not optpy -passes='lto<O2>' %s 2>&1 | FileCheck %s --check-prefix=O2
; O2: llvmlite lacks; the nearest that we have is 'default<O2>'

; RUN: not optpy -passes='simplifycfg<switch-to-lookup>' %s 2>&1 | FileCheck %s --check-prefix=PARAMETER
; PARAMETER: llvmlite lacks the parameter 'switch-to-lookup' of LLVM's 'simplifycfg'; the nearest is plain 'simplifycfg'

; RUN: not optpy -passes='default<O7>' %s 2>&1 | FileCheck %s --check-prefix=LEVEL
; LEVEL: 'default<O7>' needs one of opt's levels

; RUN: not optpy -instcombin %s 2>&1 | FileCheck %s --check-prefix=TYPO
; TYPO: did you mean '-instcombine'?

; RUN: not optpy -passes='function(globalopt)' %s 2>&1 | FileCheck %s --check-prefix=PLACE
; PLACE: 'globalopt' works on the module

; RUN: optpy -print-passes | FileCheck %s --check-prefix=LIST
; LIST: Our passes
; LIST: globaldce
; LIST: LLVM's passes
; LIST-NOT: globaldce
; LIST: sroa
; LIST: default<O2>
