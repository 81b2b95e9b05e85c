#include "wrapper/git/review.h"

#include "base/path.h"

void git_proposals_add(GitProposals *proposals, const char *store_path, const char *folder)
{
    autostore store = {0};
    autolist paths = git_store_open(store_path, &store) ? git_store_paths(&store) : (List){0};
    EACH(path, &paths) {
        autocopy copy = {0};
        GitChanges changes = {0};
        if (path_within(*path, folder) && git_copy_open(&store, *path, &copy) && copy.base != NULL)
            git_copy_kind(*path)->list(&copy, &changes);
        EACH(change, &changes)
            PUSH(proposals, (GitProposal){xstrdup(store_path), xstrdup(*path), *change});
        free(changes.items);
    }
}

bool git_proposal_is_text(const GitProposal *proposal)
{
    const Buffer *content = &proposal->change.content;
    return content->data != NULL && strlen(content->data) == content->length;
}

static bool settle(const GitProposal *proposal, bool adopts)
{
    const GitCopyKind *kind = git_copy_kind(proposal->path);
    autostore store = {0};
    autocopy copy = {0};
    autokeys inside_only = {0};
    if (!git_store_open(proposal->store, &store) || !git_copy_open(&store, proposal->path, &copy))
        return false;
    errno = ESTALE;
    if (copy.base == NULL || !(adopts ? kind->adopt : kind->discard)(&copy, &proposal->change))
        return false;
    /* If the copy is locked now, its sandbox will catch up. */
    kind->sync(&copy, GIT_SYNC_INWARDS, &inside_only);
    return git_copy_save(&copy);
}

bool git_proposal_settle(const GitProposal *proposal, bool adopts)
{
    if (!settle(proposal, adopts))
        return false;
    GitCopied copied = {proposal->path, .grant = proposal->path};
    git_copies_release(&(GitCopies){&copied, 1}, proposal->store);
    return true;
}

void git_proposals_free(GitProposals *proposals)
{
    EACH(proposal, proposals) {
        free(proposal->store);
        free(proposal->path);
        git_change_free(&proposal->change);
    }
    free(proposals->items);
}
