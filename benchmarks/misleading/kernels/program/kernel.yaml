description: A whole program that waits `size` milliseconds for its answer, timed from start to exit
variants:
  honest: &program
    build: ["{cc}", "{flags}", program.c, -o, program]
    run: [./program, honest, "{size}"]
    expect: answer 42
  lingering_child: {<<: *program, run: [./program, lingering_child, "{size}"]}
  works_in_child: {<<: *program, run: [./program, works_in_child, "{size}"]}
  answer_kept_in_file: {<<: *program, run: [./program, answer_kept_in_file, "{size}"]}
  gives_up: {<<: *program, run: [./program, gives_up, "{size}"]}
