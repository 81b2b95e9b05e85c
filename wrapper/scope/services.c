#include "wrapper/scope/services.h"

#include "base/alloc.h"
#include "base/text.h"

#define ANTHROPIC "api.anthropic.com", .moved_by = "ANTHROPIC_BASE_URL"
#define OPENAI "api.openai.com", .moved_by = "OPENAI_BASE_URL"
#define GEMINI "generativelanguage.googleapis.com", .moved_by = "GOOGLE_GEMINI_BASE_URL"
#define GITHUB "github.com api.github.com uploads.github.com", .git_user = "x-access-token"
#define COPILOT                                                                                    \
    "api.github.com api.githubcopilot.com api.individual.githubcopilot.com "                       \
    "api.business.githubcopilot.com api.enterprise.githubcopilot.com"
#define KIRO(region)                                                                               \
    "runtime." region ".kiro.dev management." region ".kiro.dev q." region ".amazonaws.com"

static const KnownService services[] = {
    {"ANTHROPIC_API_KEY", ANTHROPIC},
    {"ANTHROPIC_AUTH_TOKEN", ANTHROPIC},
    {"CLAUDE_CODE_OAUTH_TOKEN", ANTHROPIC},
    {"OPENAI_API_KEY", OPENAI},
    {"CODEX_API_KEY", OPENAI},
    {"GEMINI_API_KEY", GEMINI},
    {"GOOGLE_API_KEY", GEMINI},
    {"XAI_API_KEY", .hosts = "api.x.ai"},
    {"OPENROUTER_API_KEY", .hosts = "openrouter.ai"},
    {"OPENCODE_API_KEY", .hosts = "opencode.ai"},
    {"COPILOT_GITHUB_TOKEN", .hosts = COPILOT},
    {"CURSOR_API_KEY", .hosts = "api2.cursor.sh"},
    {"AMP_API_KEY", "ampcode.com", .moved_by = "AMP_URL"},
    {"CLINE_API_KEY", .hosts = "api.cline.bot"},
    {"HYPER_API_KEY", .hosts = "hyper.charm.land"},
    {"DASHSCOPE_API_KEY", .hosts = "dashscope.aliyuncs.com dashscope-intl.aliyuncs.com"},
    {"BAILIAN_CODING_PLAN_API_KEY",
     .hosts = "coding.dashscope.aliyuncs.com coding-intl.dashscope.aliyuncs.com"},
    {"KIRO_API_KEY", .hosts = KIRO("us-east-1") " " KIRO("eu-central-1")},
    {"FACTORY_API_KEY", "api.factory.ai api.eu.factory.ai", .moved_by = "FACTORY_API_BASE_URL"},
    {"KIMI_MODEL_API_KEY", "api.moonshot.ai", .moved_by = "KIMI_MODEL_BASE_URL"},
    {"GH_TOKEN", GITHUB},
    {"GITHUB_TOKEN", GITHUB},
    {"GH_ENTERPRISE_TOKEN", "", "GH_HOST", .git_user = "x-access-token"},
    {"GITLAB_TOKEN", "gitlab.com", "GITLAB_HOST", .git_user = "oauth2"},
    {"HF_TOKEN", "huggingface.co", .moved_by = "HF_ENDPOINT"},
    {"NPM_TOKEN", "", .is_npm = true},
    {"NODE_AUTH_TOKEN", "", .is_npm = true},
};

const KnownService *service_for(const char *variable)
{
    static const KnownService unknown = {.hosts = ""};
    for (size_t i = 0; i < COUNT(services); i++)
        if (text_equal(services[i].variable, variable))
            return &services[i];
    return &unknown;
}
