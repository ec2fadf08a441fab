// Package input reads selection problems, matrices, recordings and lists of
// steps from JSON, CSV and NumPy's .npy.
//
// Every reader takes gzip, UTF-8 with or without a BOM, UTF-16 with a BOM, and
// any line ends. Its name argument is the file's name in errors.
package input
