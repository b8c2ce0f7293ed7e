! One loop nest with both sets of directives: -fopenmp or -fopenacc chooses.
subroutine stencil3d(out, grid, weights, n) bind(C)
  use iso_c_binding, only: c_float, c_int
  implicit none
  integer, parameter :: radius = 4
  integer(c_int), value :: n
  real(c_float), intent(out) :: out(n, n, n)
  real(c_float), intent(in) :: grid(n, n, n), weights(0:radius)
  real(c_float) :: total, ring
  integer :: i, j, k, r

  !$omp parallel do collapse(2) private(total, ring)
  !$acc parallel loop collapse(3) private(total, ring) copyin(grid, weights) copyout(out)
  do k = 1, n
    do j = 1, n
      do i = 1, n
        total = weights(0) * grid(i, j, k)
        !$acc loop seq
        do r = 1, radius
          ring = 0
          if (i - r >= 1) ring = ring + grid(i - r, j, k)
          if (i + r <= n) ring = ring + grid(i + r, j, k)
          if (j - r >= 1) ring = ring + grid(i, j - r, k)
          if (j + r <= n) ring = ring + grid(i, j + r, k)
          if (k - r >= 1) ring = ring + grid(i, j, k - r)
          if (k + r <= n) ring = ring + grid(i, j, k + r)
          total = total + weights(r) * ring
        end do
        out(i, j, k) = total
      end do
    end do
  end do
end subroutine stencil3d
