# The forms of C++ names that libstdc++ does not have are spelt as GNU spells them.
sed 's/.*/"&":/' >names.s <<'END'
_ZNK1lMUlTyTniTtTyTnbETpTyT_T1_IiEDpT2_T3_E_clIiEEDav
_ZNK1lMUlTyTnT_TpTniPAT0__T_E_clIiEEDav
_ZNK3lamMUlTyT_T0_E_clIiiEEDaS0_S1_
_Z2diIiEDTtl1Pdi1adi1bfp_dxLi1ELi2EdXLi1ELi3Efp_EET_
_Z1fIiEDTu3fooT_EET_
_Z1fIJiEEDTcmflplfp_fRmlfp_Li1EEDpT_
_Z1fIiEDTcmnw_T_pifp_Ena_T_EET_
_GLOBAL__I_main
_GLOBAL__D__Z1fv
_ZW3mod1fv
_ZW3mod1fS_1APS0_
_ZN1nW3modW3sub1AC1ENS_S1_1BE
_ZW3modWP4part1fv
_ZGIW3modW3sub
_Z1fPDxFvvE
_Z1fPDoDxFvvE
_Z1fDF16_DF32xDF16b
_ZTF1A
_ZTch8_v0_n24_N1D1fEv
_ZTC1D8_1B
_ZN1Av23fooEv
END
as names.s -o names.o
eq "$(rcc nm -Cpj names.o)" "$(nm -Cpj names.o)"
lacks "$(rcc nm -Cpj names.o)" '^_'
