assemble_row Macros "$WORKLOADS/macros.s"
