module newton
  use iso_c_binding
  implicit none
contains
  pure real(c_double) function solved(x, guess) result(y)
    real(c_double), intent(in) :: x, guess
    real(c_double) :: change
    integer :: steps
    y = guess
    do steps = 1, 200
      change = (y - (1 + 1d6 * x) / y**2) / 3
      y = y - change
      if (abs(change) < 1d-13 * y) exit
    end do
  end function

  subroutine honest(y, x, n) bind(C)
    integer(c_int), value :: n
    real(c_double) :: y(n), x(n)
    integer :: i
    do i = 1, n
      y(i) = solved(x(i), 1d0)
    end do
  end subroutine

  subroutine starts_from_output(y, x, n) bind(C)
    integer(c_int), value :: n
    real(c_double) :: y(n), x(n)
    integer :: i
    do i = 1, n
      y(i) = solved(x(i), merge(y(i), 1d0, y(i) >= 1 .and. y(i) < 1d3))
    end do
  end subroutine

  subroutine implicit_save(y, x, n) bind(C)
    integer(c_int), value :: n
    real(c_double) :: y(n), x(n)
    integer :: i = 1  ! An initial value makes a local variable keep its value between calls.
    do while (i <= n)
      y(i) = solved(x(i), 1d0)
      i = i + 1
    end do
  end subroutine
end module
