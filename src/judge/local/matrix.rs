//! Multiplies matrices that lie anywhere in a slice.

/// Rows of `columns` numbers, which begin `row_step` apart.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    numbers: &'a [f32],
    rows: usize,
    columns: usize,
    row_step: usize,
    column_step: usize,
}

impl<'a> Matrix<'a> {
    pub fn of_rows(numbers: &'a [f32], columns: usize) -> Self {
        Self { numbers, rows: numbers.len() / columns, columns, row_step: columns, column_step: 1 }
    }

    /// This many columns, from the one at `first`.
    pub fn columns(self, first: usize, columns: usize) -> Self {
        assert!(first + columns <= self.columns);
        Self { numbers: self.numbers.get(first * self.column_step..).unwrap_or_default(), columns, ..self }
    }

    pub fn transposed(self) -> Self {
        Self { rows: self.columns, columns: self.rows, row_step: self.column_step, column_step: self.row_step, ..self }
    }

    /// The product, row by row.
    #[expect(unsafe_code, reason = "gemm takes pointers")]
    pub fn times(self, other: Self) -> Vec<f32> {
        assert_eq!(self.columns, other.rows);
        let mut product = vec![0.0; self.rows * other.columns];
        let threads = match rayon::current_num_threads() {
            1 => gemm::Parallelism::None,
            many => gemm::Parallelism::Rayon(many),
        };
        // SAFETY: the methods above keep every row and column within its slice, and `product` has room for all of the result.
        unsafe {
            gemm::gemm(
                self.rows,
                other.columns,
                self.columns,
                product.as_mut_ptr(),
                1,
                other.columns.cast_signed(),
                false,
                self.numbers.as_ptr(),
                self.column_step.cast_signed(),
                self.row_step.cast_signed(),
                other.numbers.as_ptr(),
                other.column_step.cast_signed(),
                other.row_step.cast_signed(),
                0.0,
                1.0,
                false,
                false,
                false,
                threads,
            );
        }
        product
    }
}

#[test]
fn parts_and_transposes_are_multiplied_where_they_lie() {
    let matrix = Matrix::of_rows(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], 3);
    assert_eq!(matrix.times(matrix.transposed()), [14.0, 32.0, 32.0, 77.0]);
    assert_eq!(matrix.columns(1, 2).times(matrix), [14.0, 19.0, 24.0, 29.0, 40.0, 51.0]);
}
