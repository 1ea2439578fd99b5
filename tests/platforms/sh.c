/* Stands in for the sh.exe of Git for Windows, which cannot fork under Wine.
 *
 * Git reaches a remote in a local folder by `sh -c "git-upload-pack 'FOLDER'"`. This runs that, passes over
 * hook scripts, and refuses all else. */
#include <stdio.h>
#include <wchar.h>
#include <windows.h>

int wmain(int count, wchar_t **words)
{
    STARTUPINFOW start = {
        .cb = sizeof start,
        .dwFlags = STARTF_USESTDHANDLES,
        .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
        .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
        .hStdError = GetStdHandle(STD_ERROR_HANDLE),
    };
    PROCESS_INFORMATION child;
    DWORD status;

    if (count > 1 && words[1][0] != L'-')
        return 0;
    if (count < 3 || wcsncmp(words[2], L"git-", 4)) {
        fputs("sh: there is no shell under Wine\n", stderr);
        return 127;
    }
    /* As that shell does, it reads the `/C:/` of a file URL as `C:/`. */
    wchar_t *folder = wcsstr(words[2], L"'/");
    if (folder && folder[2] && folder[3] == L':')
        wmemmove(folder + 1, folder + 2, wcslen(folder + 2) + 1);
    for (wchar_t *quote; (quote = wcschr(words[2], L'\''));)
        *quote = L'"';
    if (!CreateProcessW(NULL, words[2], NULL, NULL, TRUE, 0, NULL, NULL, &start, &child))
        return 127;
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &status);
    return status;
}
