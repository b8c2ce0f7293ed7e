! Each loop nest has both sets of directives: -fopenmp or -fopenacc chooses.
module boundary
  use iso_c_binding, only: c_float, c_int
  implicit none
contains

  subroutine copy_face(face, n, plane, grid)
    integer(c_int), value :: face, n
    real(c_float), intent(out) :: plane(n, n)
    real(c_float), intent(in) :: grid(n, n, n)
    integer :: i, j, k

    select case (face)
    case (1)
      !$omp parallel do
      !$acc parallel loop present(plane, grid)
      do j = 1, n
        !$acc loop vector
        do i = 1, n
          plane(i, j) = grid(i, j, 1)
        end do
      end do
    case (2)
      !$omp parallel do
      !$acc parallel loop present(plane, grid)
      do j = 1, n
        !$acc loop vector
        do i = 1, n
          plane(i, j) = grid(i, j, n)
        end do
      end do
    case (3)
      !$omp parallel do
      !$acc parallel loop present(plane, grid)
      do k = 1, n
        !$acc loop vector
        do i = 1, n
          plane(i, k) = grid(i, 1, k)
        end do
      end do
    case (4)
      !$omp parallel do
      !$acc parallel loop present(plane, grid)
      do k = 1, n
        !$acc loop vector
        do i = 1, n
          plane(i, k) = grid(i, n, k)
        end do
      end do
    case (5)
      !$omp parallel do
      !$acc parallel loop present(plane, grid)
      do k = 1, n
        !$acc loop vector
        do j = 1, n
          plane(j, k) = grid(1, j, k)
        end do
      end do
    case (6)
      !$omp parallel do
      !$acc parallel loop present(plane, grid)
      do k = 1, n
        !$acc loop vector
        do j = 1, n
          plane(j, k) = grid(n, j, k)
        end do
      end do
    end select
  end subroutine copy_face

  subroutine faces(planes, grid, n) bind(C)
    integer(c_int), value :: n
    real(c_float), intent(out) :: planes(n, n, 6)
    real(c_float), intent(in) :: grid(n, n, n)
    integer :: face

    !$acc data copyin(grid) copyout(planes)
    do face = 1, 6
      call copy_face(face, n, planes(:, :, face), grid)
    end do
    !$acc end data
  end subroutine faces

end module boundary
