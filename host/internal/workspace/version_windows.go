package workspace

import (
	"errors"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

func versionOf(path string) (version, error) {
	file, err := os.Open(path)
	if err != nil {
		return version{}, err
	}
	defer file.Close()
	var (
		handle = windows.Handle(file.Fd())
		info   windows.ByHandleFileInformation
		// FILE_BASIC_INFO, which alone has the time of the last change.
		basic struct {
			_       [3]int64
			changed windows.Filetime
			_       int64
		}
	)
	err = errors.Join(
		windows.GetFileInformationByHandle(handle, &info),
		windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic))),
	)
	return version{
		inode:   uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow),
		size:    int64(info.FileSizeHigh)<<32 | int64(info.FileSizeLow),
		changed: time.Unix(0, max(basic.changed.Nanoseconds(), info.LastWriteTime.Nanoseconds())), // FAT keeps only the second of these
	}, err
}
